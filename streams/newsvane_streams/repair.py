"""Restores a Redis view from its topics, beside the processes that keep writing to it."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime, timedelta

from redis.asyncio.client import Pipeline

from newsvane.kafka.scan import KafkaRecord, scan
from newsvane.metrics import REPAIRS
from newsvane.settings import Settings
from newsvane.store.connection import Store
from newsvane.store.positions import Span, advance, close_gap, read_gap
from newsvane.store.roles import hold
from newsvane_streams.role import Role

log = logging.getLogger(__name__)
_NEW_FOR = 30
_CLOCK_SKEW = timedelta(minutes=2)  # Between Redis, which dates a gap, and the processes that date records.


@dataclass
class View:
    """`apply` queues the writes for some records of `topics`. Repeats and order must not matter to it."""

    name: str
    topics: list[str]
    apply: Callable[[Pipeline, list[KafkaRecord]], None]


async def replay(
    settings: Settings, store: Store, view: View, since: datetime | None = None
) -> AsyncGenerator[list[KafkaRecord], None]:
    """Applies what was written after `since`, yielding each batch, and then clears the view's gap."""
    gap = await read_gap(store, view.name)
    # The replay keeps a position of its own, so that a loss in the midst of it is noticed too.
    reader = "rebuild" if since is None else "repair"
    step = -1
    async with aclosing(scan(settings, view.topics, since=since)) as batches:
        async for records in batches:
            pipe = store.redis.pipeline()
            view.apply(pipe, records)
            advance(store, pipe, view.name, [Span(reader, 0, step, step := step + 1)])
            await pipe.execute()
            yield records
    if gap and (since is None or since <= gap.since):
        pipe = store.redis.pipeline()
        advance(store, pipe, view.name, [Span(reader, 0, step, step)])
        close_gap(store, pipe, view.name, gap)
        await pipe.execute()


async def keep_repaired(role: Role, view: View) -> None:
    store, chore = role.store, f"repair:{view.name}"
    started = time.time()
    while True:
        gap = await read_gap(store, view.name)
        if gap and await hold(store, chore):
            total, oldest = 0, time.time()
            async with aclosing(replay(role.settings, store, view, gap.since - _CLOCK_SKEW)) as batches:
                async for records in batches:
                    total += len(records)
                    oldest = min(oldest, *(record.timestamp / 1000 for record in records))
                    if not await hold(store, chore):
                        break
            # A new installation's Redis is empty too, and that is no news.
            is_new = started <= oldest and time.time() < started + _NEW_FOR
            if total and not is_new:
                REPAIRS.labels(view.name).inc()
                log.info("Checked the %s in Redis against %s records from Kafka.", view.name, f"{total:,}")
        await asyncio.sleep(1)
