"""What one destination was sent lately, shared through Redis with whichever notifier serves it next.

Kafka's offsets alone guarantee delivery. Without Redis, a restart may repeat some messages.

    delivered:NAME   sorted set of the ids delivered, by time
    sent:NAME        list of the times of the latest messages
    sending:NAME     a folded notice that may or may not have arrived
"""

import asyncio
import time
from collections import OrderedDict, deque
from datetime import UTC, datetime
from typing import Any

from redis.asyncio.client import Pipeline
from redis.exceptions import RedisError

from newsvane.records import Reader, encode
from newsvane.settings.alerts import Destination
from newsvane.store.alerts.deliveries import DeliveryHealth, queue_delivery_health, read_health_record
from newsvane.store.alerts.write import KEEP_SECONDS
from newsvane.store.connection import Store
from newsvane_services.notifier.notices import Notice

MAX_IDS = 20_000
_TIMEOUT, _REST = 2, 5  # Seconds to wait for Redis, and to leave it alone after it failed.
_MINUTE = 60


class Ledger:
    def __init__(self, store: Store, destination: Destination, per_minute: int) -> None:
        self._store, self._per_minute = store, per_minute
        self._keys = [store.key(kind, destination.name) for kind in ("delivered", "sent", "sending")]
        self._delivered: OrderedDict[str, None] = OrderedDict()
        self._sent: deque[float] = deque(maxlen=per_minute)
        self._resting_until = 0.0
        self.health = DeliveryHealth(name=destination.name, kind=destination.kind, seen_at=datetime.now(UTC))

    def __contains__(self, some_id: object) -> bool:
        return some_id in self._delivered

    def allowance(self) -> float:
        """How many messages the rate allows now."""
        recent = sum(abs(time.time() - sent) < _MINUTE for sent in self._sent)
        return self._per_minute - recent if self._per_minute else float("inf")

    def pause(self) -> float:
        """Seconds until the rate allows one."""
        return 0 if self.allowance() > 0 else min(_MINUTE, self._sent[0] + _MINUTE - time.time())

    async def load(self) -> Notice | None:
        """Takes over from the last notifier. Returns the notice that it was sending, if any."""
        delivered, sent, sending = self._keys
        pipe = self._store.redis.pipeline()
        pipe.zrange(delivered, 0, -1)
        pipe.lrange(sent, 0, -1)
        pipe.get(sending)
        pipe.hget(self._store.key("deliveries"), self.health.name)
        ids, times, notice, health = await self._run(pipe) or ([], [], None, None)
        self._remember([some_id.decode() for some_id in ids])
        if times:
            self._sent = deque(map(float, times), maxlen=self._per_minute)
        if health:
            kind, self.health = self.health.kind, read_health_record(health)
            self.health.kind = kind
        return Reader(Notice)(notice) if notice else None

    async def sending(self, notice: Notice) -> None:
        pipe = self._store.redis.pipeline()
        pipe.set(self._keys[2], encode(notice), ex=KEEP_SECONDS)
        await self._run(pipe)

    async def delivered(self, notice: Notice) -> None:
        delivered, sent, sending = self._keys
        now, health = time.time(), self.health
        self._remember(notice.ids())
        self._sent.append(now)
        health.delivered += 1
        health.delivered_at = datetime.now(UTC)
        health.failures, health.failing_since, health.error = 0, None, None
        pipe = self._store.redis.pipeline()
        pipe.zadd(delivered, dict.fromkeys(notice.ids(), now))
        pipe.zremrangebyrank(delivered, 0, -MAX_IDS - 1)
        pipe.expire(delivered, KEEP_SECONDS)
        if self._per_minute:
            pipe.rpush(sent, now)
            pipe.ltrim(sent, -self._per_minute, -1)
            pipe.expire(sent, _MINUTE)
        pipe.delete(sending)
        await self.report(pipe)

    async def failed(self, error: str) -> None:
        self.health.failures += 1
        self.health.failing_since = self.health.failing_since or datetime.now(UTC)
        self.health.error = error
        await self.report()

    async def report(self, pipe: Pipeline | None = None) -> None:
        pipe = pipe or self._store.redis.pipeline()
        self.health.seen_at = datetime.now(UTC)
        queue_delivery_health(self._store, pipe, self.health)
        await self._run(pipe)

    def _remember(self, ids: list[str]) -> None:
        self._delivered.update(dict.fromkeys(ids))
        while len(self._delivered) > MAX_IDS:
            self._delivered.popitem(last=False)

    async def _run(self, pipe: Pipeline) -> list[Any] | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            async with asyncio.timeout(_TIMEOUT):
                return await pipe.execute()
        except (RedisError, TimeoutError):
            self._resting_until = time.monotonic() + _REST
            return None
