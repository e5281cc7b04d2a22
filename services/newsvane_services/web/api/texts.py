"""Headlines that a caller brings, to be scored or published."""

from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct

from newsvane.identity import headline_id
from newsvane.intake import MAX_RECORD, problem
from newsvane.records import Headline, ScoredHeadline, encode
from newsvane_services.web.backend import Live
from newsvane_services.web.queries.readings import Reading, read_text
from newsvane_services.web.wire import MAX_BATCH, Page, described, read_body, reply

router = APIRouter()


class Headlines(Struct):
    """A bare list, or one headline, is taken too. A string is a title, and `text` may stand for `title`."""

    items: list[Headline | str]


class Accepted(Struct):
    ids: list[str]


@router.post("/score", **described(Page[ScoredHeadline], body=Headlines))
async def score(backend: Live, request: Request) -> Response:
    """Scores as the worker does, in order, and stores nothing."""
    headlines = await _read_headlines(request)
    return reply(Page(await backend.scoring.score(backend.config, headlines)))


@router.get("/explain", **described(Reading))
async def explain(backend: Live, text: str) -> Response:
    """Scores one headline, and marks the words that drove each label."""
    return reply(await read_text(backend, _headline(1, text)))


@router.post("/headlines", **described(Accepted, body=Headlines, status=202))
async def publish(backend: Live, request: Request) -> Response:
    """Answers once Kafka has them all. If one is not valid, none is sent."""
    headlines = await _read_headlines(request)
    ids = list(map(headline_id, headlines))
    messages = [(id.encode(), encode(headline)) for id, headline in zip(ids, headlines, strict=True)]
    await backend.writer.send({backend.settings.kafka.topic("headlines"): messages})
    return reply(Accepted(ids), 202)


async def _read_headlines(request: Request) -> list[Headline]:
    body: Any = await read_body(request, object)
    items = body.get("items", body) if isinstance(body, dict) else body
    items = items if isinstance(items, list) else [items]
    if len(items) > MAX_BATCH:
        raise HTTPException(
            413, f"A batch may hold {MAX_BATCH:,} headlines, and this one has {len(items):,}."
        )
    return [_headline(number, item) for number, item in enumerate(items, 1)]


def _headline(number: int, item: object) -> Headline:
    if isinstance(item, str):
        item = {"title": item}
    elif isinstance(item, dict) and "text" in item:
        item = {"title": item["text"]} | item
    try:
        headline = msgspec.convert(item, Headline)
    except msgspec.ValidationError as error:
        raise HTTPException(422, f"Headline {number}: {error}.") from error
    if reason := problem(headline):
        raise HTTPException(422, f"Headline {number}: {reason}.")
    if len(encode(headline)) > MAX_RECORD:
        raise HTTPException(413, f"Headline {number} is larger than {MAX_RECORD:,} bytes.")
    return headline
