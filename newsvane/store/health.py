"""How each source is doing. Crawlers write it again and again, so a lost Redis fills by itself."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal, cast

from msgspec import Struct

from newsvane.records import SCHEMA, Reader, encode
from newsvane.store.connection import Store, redis_errors

_KEPT = timedelta(days=7)


class SourceHealth(Struct, kw_only=True):
    """`error` says in plain words why the last poll failed; `items` counts what the last good one held."""

    schema: int = SCHEMA
    url: str
    name: str
    state: Literal["waiting", "ok", "failing"] = "waiting"
    error: str | None = None
    failures: int = 0
    items: int = 0
    last_poll: datetime | None = None
    last_success: datetime | None = None
    last_new_item: datetime | None = None
    next_poll: datetime | None = None
    sporadic: bool = False  # Weeks without news are usual for it, as for a search or a review page.


_read = Reader(SourceHealth)


async def write_health(store: Store, sources: Iterable[SourceHealth], removed: Iterable[str] = ()) -> None:
    """Stores these sources' health, and forgets the addresses in `removed`."""
    key = store.key("sources")
    pipe = store.redis.pipeline()
    for url in removed:
        pipe.hdel(key, url)
    if changed := list(sources):
        pipe.hset(key, mapping={source.url: encode(source) for source in changed})
    pipe.expire(key, _KEPT)
    with redis_errors():
        await pipe.execute()


async def read_health(store: Store) -> list[SourceHealth]:
    """Every source, the failing ones first. One that no crawler has polled for a week is dropped."""
    key = store.key("sources")
    with redis_errors():
        sources = [_read(cast(bytes, value)) for value in await store.redis.hvals(key)]
    cutoff = datetime.now(UTC) - _KEPT
    if abandoned := {source.url for source in sources if source.next_poll and source.next_poll < cutoff}:
        await write_health(store, (), abandoned)
    return sorted(
        (source for source in sources if source.url not in abandoned),
        key=lambda source: (source.state != "failing", source.name.casefold(), source.url),
    )
