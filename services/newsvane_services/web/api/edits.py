"""Mutes, thresholds and corrections."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Meta, Struct

from newsvane.config.entries import Correction, Entry, Mute, Threshold, correction_id
from newsvane.records import Gravity, Label
from newsvane.store.alerts import read_article
from newsvane_services.decisions.muting import LONGEST_HOURS, active_mutes
from newsvane_services.web.backend import Backend, Live
from newsvane_services.web.parameters import Cursor, Limit, Score
from newsvane_services.web.queries.trials import Trial, run_trial
from newsvane_services.web.wire import Page, described, page_of, read_body, reply
from newsvane_streams.alerter.mutes import new_mute

router = APIRouter()


class MuteEdit(Struct, forbid_unknown_fields=True):
    company: str
    story: Annotated[str, Meta(min_length=1, max_length=100)] | None = None
    hours: Annotated[float, Meta(gt=0, le=LONGEST_HOURS)] = 24


class ThresholdEdit(Struct, forbid_unknown_fields=True):
    value: Annotated[float, Meta(ge=-1, le=0)]


class CorrectionEdit(Struct, forbid_unknown_fields=True):
    """`article` is an id or a URL, and `company` an id. `gravity` counts for a negative label only."""

    article: str
    company: str
    label: Label
    gravity: Gravity | None = None


@router.get("/mutes", **described(Page[Mute]))
async def list_mutes(backend: Live, cursor: Cursor = 0, limit: Limit = 100) -> Response:
    """Those in force, the first to end first."""
    return reply(page_of(active_mutes(backend.config), cursor, limit))


@router.post("/mutes", **described(Mute, body=MuteEdit, status=201))
async def add_mute(backend: Live, request: Request) -> Response:
    """Silences a company, or one story of it."""
    edit = await read_body(request, MuteEdit)
    mute = new_mute(backend.company(edit.company).id, edit.story, timedelta(hours=edit.hours))
    await backend.change(put=[mute])
    return reply(mute, 201)


@router.delete("/mutes/{id:path}", **described(None, status=204))
async def remove_mute(backend: Live, id: str) -> None:
    await _remove(backend, backend.config.of(Mute), id, "mute")


@router.get("/thresholds/{company:path}", **described(Trial))
async def try_threshold(backend: Live, company: str, value: Score = None) -> Response:
    """The company's threshold, and what its stored headlines would have sent at `value`. Changes nothing."""
    return reply(await run_trial(backend, backend.company(company), value))


@router.put("/thresholds/{company:path}", **described(Threshold, body=ThresholdEdit))
async def save_threshold(backend: Live, request: Request, company: str) -> Response:
    """From now on it overrides the settings' threshold for this company."""
    threshold = Threshold(
        id=backend.company(company).id, value=(await read_body(request, ThresholdEdit)).value
    )
    await backend.change(put=[threshold])
    return reply(threshold)


@router.delete("/thresholds/{company:path}", **described(None, status=204))
async def remove_threshold(backend: Live, company: str) -> None:
    await _remove(backend, backend.config.of(Threshold), company, "saved threshold")


@router.get("/corrections", **described(Page[Correction]))
async def list_corrections(backend: Live, cursor: Cursor = 0, limit: Limit = 100) -> Response:
    """Newest first."""
    corrections = sorted(backend.config.of(Correction).values(), key=lambda each: each.at, reverse=True)
    return reply(page_of(corrections, cursor, limit))


@router.post("/corrections", **described(Correction, body=CorrectionEdit, status=201))
async def correct(backend: Live, request: Request) -> Response:
    """Sets what an article means for a company. It is scored again, and `train` can learn from it."""
    edit = await read_body(request, CorrectionEdit)
    mentions = (decision.mention for decision in await read_article(backend.store, edit.article))
    if (mention := next((each for each in mentions if each.company.id == edit.company), None)) is None:
        raise HTTPException(404, "No stored article with that id or URL names that company.")
    id = correction_id(mention.id, edit.company)
    earlier = backend.config.of(Correction).get(id)
    if earlier and earlier.mention.title == mention.title:
        mention = earlier.mention  # That one still holds what the model had said.
    gravity = edit.gravity if edit.label == "negative" else None
    correction = Correction(id=id, mention=mention, label=edit.label, gravity=gravity, at=datetime.now(UTC))
    await backend.change(put=[correction])
    return reply(correction, 201)


@router.delete("/corrections/{id:path}", **described(None, status=204))
async def remove_correction(backend: Live, id: str) -> None:
    """The model's own label returns."""
    await _remove(backend, backend.config.of(Correction), id, "correction")


async def _remove(backend: Backend, entries: Mapping[str, Entry], id: str, what: str) -> None:
    if id not in entries:
        raise HTTPException(404, f"There is no {what} with the id {id!r}.")
    await backend.change(delete=[entries[id]])
