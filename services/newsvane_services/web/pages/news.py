"""The overview, the alerts and the trends."""

from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Request, Response

from newsvane.config.entries import Company
from newsvane.records import Gravity, Risk
from newsvane.store.counts import Kind
from newsvane.store.windows import read_windows
from newsvane_services.web.backend import Live
from newsvane_services.web.pages.rendering import render
from newsvane_services.web.parameters import AlertsWanted, Cursor
from newsvane_services.web.queries.alerts import AlertFilter, find_alerts
from newsvane_services.web.queries.companies import Order, groups, select, with_counts
from newsvane_services.web.queries.tallies import Window, names_by, read_points, read_totals, read_trends
from newsvane_services.web.wire import page_of

router = APIRouter()
ROWS = 25
_LATEST_ALERTS = 10


@router.get("/")
async def overview(
    backend: Live,
    request: Request,
    q: str = "",
    group: str = "",
    sort: Order = "worsening",
    cursor: Cursor = 0,
) -> Response:
    store, config = backend.store, backend.config
    companies = await with_counts(backend, select(config, q, group), sort)
    page = page_of(companies, cursor, ROWS)
    only = AlertFilter(group=group)
    mood = (await read_windows(store, "mood", datetime.now(UTC), names=["all"]))["all"]
    return await render(
        request,
        "overview.html",
        q=q,
        group=group,
        sort=sort,
        cursor=cursor,
        groups=groups(config),
        watched=len(config.of(Company)),
        companies=companies,
        page=page,
        sparks=await read_points(store, "companies", [company.id for company in page.items], "30d"),
        alerts=(await find_alerts(backend, only, 0, _LATEST_ALERTS, company_search=q)).items,
        mood=mood,
    )


@router.get("/alerts")
async def alerts(backend: Live, request: Request, only: AlertsWanted, cursor: Cursor = 0) -> Response:
    return await render(
        request,
        "alerts.html",
        only=only,
        cursor=cursor,
        page=await find_alerts(backend, only, cursor, 2 * ROWS),
        groups=groups(backend.config),
        risks=get_args(Risk),
        gravities=get_args(Gravity),
    )


@router.get("/trends")
async def trends(
    backend: Live, request: Request, window: Window = "7d", kind: Kind = "headlines", cursor: Cursor = 0
) -> Response:
    totals = await read_totals(backend.store, window, kind)
    whole, languages = names_by(totals, "all"), names_by(totals, "lang")
    sources = page_of(names_by(totals, "source"), cursor, ROWS)
    found = await read_trends(backend.store, totals, [*whole, *languages, *sources.items], window, kind)
    return await render(
        request,
        "trends.html",
        window=window,
        kind=kind,
        cursor=cursor,
        whole=found[0] if whole else None,
        languages=found[1 : 1 + len(languages)],
        sources=found[1 + len(languages) :],
        next=sources.next,
    )
