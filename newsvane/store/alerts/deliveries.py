"""How each destination is doing. It holds no address, since those are secrets."""

from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from redis.asyncio.client import Pipeline

from newsvane.records import SCHEMA, Reader, encode
from newsvane.store.connection import Store

_FORGOTTEN_AFTER = timedelta(days=1)


class DeliveryHealth(msgspec.Struct, kw_only=True):
    """`failures` counts failed attempts since the last delivery. `seen_at` is its notifier's last sign."""

    schema: int = SCHEMA
    name: str
    kind: str
    seen_at: datetime
    delivered: int = 0
    delivered_at: datetime | None = None
    failures: int = 0
    failing_since: datetime | None = None
    error: str | None = None


read_health_record = Reader(DeliveryHealth)


def queue_delivery_health(store: Store, pipe: Pipeline, health: DeliveryHealth) -> None:
    pipe.hset(store.key("deliveries"), health.name, encode(health))
    pipe.expire(store.key("deliveries"), timedelta(days=35))


async def read_deliveries(store: Store) -> list[DeliveryHealth]:
    """The destinations that a notifier served within a day, by name."""
    pipe = store.redis.pipeline(transaction=False)
    pipe.hvals(store.key("deliveries"))
    values: Any = (await pipe.execute())[0]
    since = datetime.now(UTC) - _FORGOTTEN_AFTER
    found = [health for health in map(read_health_record, values) if health.seen_at > since]
    return sorted(found, key=lambda health: health.name)
