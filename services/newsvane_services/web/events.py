"""Server-sent events. One task reads the Redis stream, and each client walks it at its own pace.

Nothing is queued for a client: one that falls behind the shared buffer reads on from Redis.
"""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import RedisError

from newsvane.alerts import Alert, Decision
from newsvane.metrics import STREAMS
from newsvane.records import Reader
from newsvane.store import alerts as stored
from newsvane.store.connection import Store

Position = tuple[int, int]

_BUFFERED = 2000
_AT_ONCE = 500
_GATHER_SECONDS = 0.05  # A busy stream then costs a client twenty writes a second, not one for each event.
_KEEPALIVE_SECONDS = 15
_START: Position = (0, 0)
_alert, _decision = Reader(Alert), Reader(Decision)


class Event(NamedTuple):
    position: Position
    kind: str
    company: str | None
    frame: bytes


def position_of(event_id: str) -> Position:
    milliseconds, _, sequence = event_id.partition("-")
    return int(milliseconds), int(sequence or 0)


def _id(position: Position) -> str:
    return "{}-{}".format(*position)


def _framed(event: stored.Event) -> Event:
    company = (
        _alert(event.data).company_id if event.kind == "alert" else _decision(event.data).mention.company.id
    )
    frame = f"id: {event.id}\nevent: {event.kind}\ndata: ".encode() + event.data + b"\n\n"
    return Event(position_of(event.id), event.kind, company, frame)


class Events:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._buffer: list[Event] = []
        self._floor: Position | None = None  # The buffer holds every event after this one.
        self._news = asyncio.Event()
        self._closed = False

    async def follow(self) -> None:
        """Fills the buffer until Redis fails."""
        while True:
            self._floor = position = await self._head()
            self._buffer = []
            self._wake()
            # A full buffer behind, the stream may have been trimmed: start anew, and let clients find out.
            while len(events := await self._read(position, _BUFFERED, wait_ms=5000)) < _BUFFERED:
                if events:
                    self._add(events)
                    position = events[-1].position
                    await asyncio.sleep(_GATHER_SECONDS)

    def _add(self, events: list[Event]) -> None:
        self._buffer += events
        if len(self._buffer) > _BUFFERED:
            self._floor = self._buffer[-_BUFFERED - 1].position
            del self._buffer[:-_BUFFERED]
        self._wake()

    def close(self) -> None:
        self._closed = True
        self._wake()

    async def start_at(self, last_seen: Position | None) -> Position:
        head = await self._head()
        return head if last_seen is None else min(last_seen, head)

    async def stream(self, position: Position, wanted: Callable[[Event], bool]) -> AsyncIterator[bytes]:
        """Ends if Redis fails. A client then reconnects, and says where it was."""
        clock = asyncio.get_running_loop().time
        with STREAMS.track_inprogress(), suppress(RedisError):
            yield f"retry: 2000\nid: {_id(position)}\n\n".encode()
            deadline = clock() + _KEEPALIVE_SECONDS
            while not self._closed:
                news = self._news
                events, gap = await self._after(position)
                frames = b"event: gap\ndata: {}\n\n" if gap else b""
                frames += b"".join(event.frame for event in events if wanted(event))
                position = events[-1].position if events else position
                if frames or clock() >= deadline:
                    yield frames or f": quiet\nid: {_id(position)}\n\n".encode()
                    deadline = clock() + _KEEPALIVE_SECONDS
                if not events:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(deadline):
                            await news.wait()

    async def _after(self, position: Position) -> tuple[list[Event], bool]:
        """The next events, and whether some before them may have left the stream."""
        if self._floor is not None and position >= self._floor:
            start = bisect_right(self._buffer, position, key=lambda event: event.position)
            return self._buffer[start : start + _AT_ONCE], False
        events = await self._read(position, _AT_ONCE)
        if not events or position == _START:
            return events, False
        return events, position < (await self._read(_START, 1) or events)[0].position

    async def _read(self, after: Position, limit: int, wait_ms: int | None = None) -> list[Event]:
        return list(
            map(_framed, await stored.read_events(self._store, _id(after), wait_ms=wait_ms, limit=limit))
        )

    async def _head(self) -> Position:
        return position_of(await stored.last_event_id(self._store))

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
