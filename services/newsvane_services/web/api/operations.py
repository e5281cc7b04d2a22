"""The state of the installation, and the stream of events."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import replace

from newsvane.store.health import SourceHealth, read_health
from newsvane_services.web.backend import Live
from newsvane_services.web.events import Event, position_of
from newsvane_services.web.parameters import Cursor, Limit
from newsvane_services.web.queries.status import Status, read_status
from newsvane_services.web.wire import MAX_BATCH, Page, described, page_of, reply

router = APIRouter()
_EVENT_ID = r"^([0-9]{1,18}(-[0-9]{1,18})?)?$"


@router.get("/status", **described(Status))
async def get_status(backend: Live) -> Response:
    """Answers even while Kafka or Redis is away."""
    return reply(replace(await read_status(backend), lag=await backend.lag()))


@router.get("/sources", **described(Page[SourceHealth]))
async def list_sources(backend: Live, cursor: Cursor = 0, limit: Limit = MAX_BATCH) -> Response:
    """The failing ones first."""
    return reply(page_of(await read_health(backend.store), cursor, limit))


@router.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def follow_events(
    backend: Live,
    kind: Literal["mention", "alert"] | None = None,
    company: Annotated[str | None, Query(description="A company's id.")] = None,
    last_event_id: Annotated[str, Header(pattern=_EVENT_ID)] = "",
) -> Response:
    """Server-sent events, from now or from after `Last-Event-ID`.

    `alert` holds an Alert, and `mention` a Decision. `gap` says that events may have left the stream unread.
    """

    def wanted(event: Event) -> bool:
        return kind in (None, event.kind) and company in (None, event.company)

    if company is not None:
        backend.company(company)  # A mistyped id must not read as good news.
    events = backend.events
    start = await events.start_at(position_of(last_event_id) if last_event_id else None)
    return StreamingResponse(
        events.stream(start, wanted), media_type="text/event-stream", headers={"x-accel-buffering": "no"}
    )
