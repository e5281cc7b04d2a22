"""The watchlist, the sources, and the box that scores any text."""

from collections import Counter

from fastapi import APIRouter, Request, Response

from newsvane.config.entries import Company
from newsvane.intake import MAX_TITLE, problem
from newsvane.records import Headline
from newsvane.store.health import read_health
from newsvane_services.decisions.muting import active_mutes
from newsvane_services.web.backend import Live
from newsvane_services.web.pages.rendering import render
from newsvane_services.web.parameters import Cursor
from newsvane_services.web.queries.companies import Coverage, groups, select, with_counts
from newsvane_services.web.queries.readings import read_text
from newsvane_services.web.wire import page_of

router = APIRouter()
_ROWS = 50


@router.get("/watchlist")
async def watchlist(
    backend: Live,
    request: Request,
    q: str = "",
    group: str = "",
    coverage: Coverage | None = None,
    cursor: Cursor = 0,
) -> Response:
    config = backend.config
    companies = [
        c for c in await with_counts(backend, select(config, q, group)) if coverage in (None, c.coverage)
    ]
    return await render(
        request,
        "watchlist.html",
        q=q,
        group=group,
        coverage=coverage,
        cursor=cursor,
        groups=groups(config),
        watched=config.of(Company),
        page=page_of(companies, cursor, _ROWS),
        mutes=active_mutes(config),
    )


@router.get("/sources")
async def sources(backend: Live, request: Request, cursor: Cursor = 0) -> Response:
    companies = await with_counts(backend, select(backend.config))
    return await render(
        request,
        "sources.html",
        cursor=cursor,
        page=page_of(await read_health(backend.store), cursor, _ROWS),
        lag=await backend.lag(),
        coverage=Counter(company.coverage for company in companies),
        unmentioned=[company for company in companies if company.coverage == "unmentioned"],
    )


@router.get("/score")
async def score(backend: Live, request: Request, text: str = "") -> Response:
    headline = Headline(title=text)
    fault = problem(headline)
    return await render(
        request,
        "score.html",
        text=text,
        reading=None if fault else await read_text(backend, headline),
        fault=fault if text.strip() else None,
        longest=MAX_TITLE,
    )
