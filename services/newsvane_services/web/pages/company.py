"""One company: its news, and its place on the watchlist."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from fastapi import APIRouter, Request, Response

from newsvane.alerts import GRAVITY_RANK
from newsvane.config.entries import Company
from newsvane.records import Label
from newsvane.store.reviews import read_reviews
from newsvane.store.windows import read_series
from newsvane_services.decisions.muting import active_mutes
from newsvane_services.web.backend import Backend, Live
from newsvane_services.web.pages.rendering import render
from newsvane_services.web.parameters import Cursor, Score
from newsvane_services.web.queries.companies import groups, select, with_counts
from newsvane_services.web.queries.mentions import Story, find_mentions, find_stories, mark_words
from newsvane_services.web.queries.tallies import Window, read_points
from newsvane_services.web.queries.trials import run_trial

router = APIRouter()
_HEADLINES, _RIVALS = 20, 3
_FEW, _MORE = 5, 50  # Stories, and reviews.


def _weight(story: Story) -> float:
    """Bad and widely reported stories lead, and fade with the days."""
    days = max((datetime.now(UTC) - story.last_at) / timedelta(days=1), 0)
    gravity = 1 + GRAVITY_RANK[story.gravity] + (story.label == "negative") + story.alerted
    return story.outlets * gravity / (1 + days)


async def _rivals(backend: Backend, company: Company, chosen: str) -> list[Company]:
    """The chosen one, and then those of the company's group that had the most news this week."""
    companies = backend.config.of(Company)
    peers = [peer.id for peer in select(backend.config, group=company.group)] if company.group else []
    if len(peers) > 1 + _RIVALS:
        week = await read_series(backend.store, "companies", "1d", 7, datetime.now(UTC), names=peers)
        volume = dict(zip(week.names, week.values[..., :3].sum(axis=(1, 2)), strict=True))
        peers.sort(key=volume.__getitem__, reverse=True)
    ids = [id for id in dict.fromkeys([chosen, *peers]) if id in companies and id != company.id]
    return [companies[id] for id in ids[:_RIVALS]]


@router.get("/companies/{id:path}")
async def company_page(
    backend: Live,
    request: Request,
    id: str,
    window: Window = "7d",
    label: Label | None = None,
    story: str | None = None,
    against: str = "",
    more: Literal["stories", "reviews"] | None = None,
    cursor: Cursor = 0,
) -> Response:
    store, config, entry = backend.store, backend.config, backend.company(id)
    others = [other for other in select(config) if other.id != id]
    company, *rivals = await with_counts(backend, [entry, *await _rivals(backend, entry, against)])
    page = await find_mentions(backend, id, cursor, _HEADLINES, label, story)
    await mark_words(backend, page.items)
    stories = await find_stories(backend, id)
    return await render(
        request,
        "company.html",
        company=company,
        rivals=rivals,
        others=others,
        against=against,
        window=window,
        label=label,
        story=story,
        cursor=cursor,
        page=page,
        points=await read_points(store, "companies", [c.id for c in (company, *rivals)], window),
        stories=sorted(stories, key=_weight, reverse=True),
        mutes={mute.story: mute for mute in active_mutes(config) if mute.company == id},
        reviews=await read_reviews(store, id),
        shown={part: _MORE if part == more else _FEW for part in ("stories", "reviews")},
        more=more,
        reviewed=(await with_counts(backend, [entry], kind="reviews"))[0].windows["30d"],
    )


@router.get("/watchlist/{id:path}")
async def edit_page(backend: Live, request: Request, id: str) -> Response:
    return await render(request, "edit.html", company=backend.company(id), groups=groups(backend.config))


@router.get("/thresholds/{id:path}")
async def threshold_page(backend: Live, request: Request, id: str, value: Score = None) -> Response:
    company = backend.company(id)
    return await render(
        request, "threshold.html", company=company, trial=await run_trial(backend, company, value)
    )
