"""Alerts, headlines, stories, reviews and trends."""

from fastapi import APIRouter, HTTPException, Response

from newsvane.alerts import Alert
from newsvane.records import Label, ScoredReview
from newsvane.store.alerts import read_alert, read_article
from newsvane.store.counts import Kind
from newsvane.store.reviews import read_reviews
from newsvane_services.web.backend import Live
from newsvane_services.web.parameters import AlertsWanted, CompanyId, Cursor, Limit
from newsvane_services.web.queries.alerts import find_alerts
from newsvane_services.web.queries.mentions import (
    Explained,
    Story,
    find_mentions,
    find_stories,
    mark_words,
    still_current,
)
from newsvane_services.web.queries.tallies import Split, Trend, Window, names_by, read_totals, read_trends
from newsvane_services.web.wire import Page, described, page_of, reply

router = APIRouter()


@router.get("/alerts", **described(Page[Alert]))
async def list_alerts(backend: Live, only: AlertsWanted, cursor: Cursor = 0, limit: Limit = 100) -> Response:
    """Newest first. `company` is an id, and `q` searches the title and the company's name."""
    return reply(await find_alerts(backend, only, cursor, limit))


@router.get("/alerts/{alert_id}", **described(Alert))
async def get_alert(backend: Live, alert_id: str) -> Response:
    if (alert := await read_alert(backend.store, alert_id)) is None:
        raise HTTPException(404, "No stored alert has that id.")
    return reply(alert)


@router.get("/mentions", **described(Page[Explained]))
async def list_mentions(
    backend: Live,
    company: CompanyId,
    label: Label | None = None,
    story: str | None = None,
    words: bool = False,
    cursor: Cursor = 0,
    limit: Limit = 50,
) -> Response:
    """A company's headlines, newest first, with why each did or did not alert. `words` fills in `spans`."""
    page = await find_mentions(backend, backend.company(company).id, cursor, limit, label, story)
    if words:
        await mark_words(backend, page.items)
    return reply(page)


@router.get("/why", **described(Page[Explained]))
async def why(backend: Live, article: str) -> Response:
    """What was decided about an article, given by its id or URL, for each watched company that it names."""
    items = await still_current(backend, await read_article(backend.store, article))
    await mark_words(backend, items)
    return reply(Page(items))


@router.get("/stories", **described(Page[Story]))
async def list_stories(backend: Live, company: CompanyId, cursor: Cursor = 0, limit: Limit = 50) -> Response:
    """The stories of a company's latest headlines, the most recently reported first."""
    return reply(page_of(await find_stories(backend, backend.company(company).id), cursor, limit))


@router.get("/reviews", **described(Page[ScoredReview]))
async def list_reviews(backend: Live, company: CompanyId, cursor: Cursor = 0, limit: Limit = 50) -> Response:
    """A company's latest reviews, with long texts cut."""
    return reply(page_of(await read_reviews(backend.store, backend.company(company).id), cursor, limit))


@router.get("/trends", **described(Page[Trend]))
async def list_trends(
    backend: Live,
    by: Split = "all",
    window: Window = "24h",
    kind: Kind = "headlines",
    cursor: Cursor = 0,
    limit: Limit = 20,
) -> Response:
    """The tone of all the news over time: as a whole, by language or by source, the busiest first."""
    totals = await read_totals(backend.store, window, kind)
    names = page_of(names_by(totals, by), cursor, limit)
    return reply(Page(await read_trends(backend.store, totals, names.items, window, kind), names.next))
