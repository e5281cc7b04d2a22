"""Applies a new company, a correction or a `rescore` to what was scored before it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import aclosing

from newsvane.config.state import Config
from newsvane.kafka.scan import scan
from newsvane.store.connection import Store
from newsvane.store.counts import REMEMBER, Kind, current_revs
from newsvane.store.positions import is_whole
from newsvane.store.roles import hold
from newsvane_streams.role import Role
from newsvane_streams.worker.outputs import COUNTS, Outputs, read_scored, scored_topics
from newsvane_streams.worker.revision import (
    Record,
    changes,
    earliest_affected,
    revised_headlines,
    revised_reviews,
    suspects,
)
from newsvane_streams.worker.scoring import Scoring

log = logging.getLogger(__name__)


async def revised_up_to(store: Store) -> int:
    """History reflects every change of the config before this offset."""
    return int(await store.redis.get(store.key("history", "done")) or 0)


class History:
    def __init__(self, role: Role, scoring: Scoring) -> None:
        self._role, self._store, self._scoring = role, role.store, scoring
        # A pass sets this first. A batch scored below it may have been missed, and revises itself.
        self.target_key = role.store.key("history", "target")

    async def keep_revised(self) -> None:
        seen, target = None, 0
        while True:
            config = self._role.config.current
            if config is not seen:
                seen, target = config, max(changes(config).values(), default=-1) + 1
            done = await revised_up_to(self._store)
            # While the counts are being repaired, Redis cannot tell which version of an article is current.
            if done < target and await is_whole(self._store, COUNTS) and await hold(self._store, "history"):
                await self._pass(config, done, target)
            await asyncio.sleep(0.5)

    async def _pass(self, config: Config, done: int, target: int) -> None:
        settings, total = self._role.settings, 0
        await self._store.redis.set(self.target_key, target, ex=REMEMBER)
        async with aclosing(
            scan(settings, scored_topics(settings), since=earliest_affected(config, done))
        ) as batches:
            async for records in batches:
                if not await hold(self._store, "history") or not await is_whole(self._store, COUNTS):
                    return
                total += await self.revise(self._role.config.current, read_scored(settings, records))
        await self._store.redis.set(self._store.key("history", "done"), target, ex=REMEMBER)
        if total:
            log.info("Scored %s stored records again.", f"{total:,}")

    async def revise(self, config: Config, scored: Outputs) -> int:
        """Writes new versions of those records that need one, and says how many did."""
        watchlist = self._scoring.scorer(config).watchlist
        headlines = await self._current("headlines", suspects(config, watchlist, scored.headlines))
        reviews = await self._current("reviews", suspects(config, watchlist, scored.reviews))
        scorer = self._scoring.scorer(config)
        outputs = Outputs(
            revised_headlines(config, scorer, headlines), revised_reviews(config, scorer, reviews)
        )
        await self._role.writer.send(outputs.messages(self._role.settings))
        pipe = self._store.redis.pipeline()
        outputs.queue_counts(self._store, pipe)
        await pipe.execute()
        return len(outputs.headlines) + len(outputs.reviews)

    async def _current(self, kind: Kind, records: Sequence[Record]) -> list[Record]:
        """Leaves out the versions that were replaced, and what is too old for any window."""
        oldest = time.time() - REMEMBER
        revs = await current_revs(self._store, kind, [record.id for record in records])
        return [
            record
            for record, rev in zip(records, revs, strict=True)
            if (record.rev >= rev if rev else record.fetched_at.timestamp() > oldest)
        ]
