"""The capped stream of new mentions and alerts."""

from typing import Any, Literal, NamedTuple

from newsvane.store.connection import Store


class Event(NamedTuple):
    """`data` is the JSON of an Alert, or for a mention that of its Decision."""

    id: str
    kind: Literal["mention", "alert"]
    data: bytes


async def last_event_id(store: Store) -> str:
    """Where a reader starts who wants only what comes next."""
    last: Any = await store.redis.xrevrange(store.key("events"), count=1)
    return str(last[0][0].decode()) if last else "0-0"


async def read_events(
    store: Store, after: str, *, wait_ms: int | None = None, limit: int = 500
) -> list[Event]:
    """The events after an id, oldest first. With none, it waits up to `wait_ms` for one."""
    streams: Any = await store.redis.xread({store.key("events"): after}, count=limit, block=wait_ms)
    return [
        Event(event_id.decode(), kind.decode(), data)
        for _, entries in streams or ()
        for event_id, fields in entries
        for kind, data in fields.items()
    ]
