"""Polls each source in a task of its own, so that a slow one delays no other."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from newsvane.errors import NewsvaneError
from newsvane.identity import digest
from newsvane.metrics import POLLS
from newsvane.settings.sources import CrawlSettings, Source
from newsvane.store.health import SourceHealth
from newsvane_spiders.parsers.links import without_login
from newsvane_spiders.polling.schedule import next_interval, retry_interval
from newsvane_spiders.polling.state import State
from newsvane_spiders.reading.walk import Walk
from newsvane_spiders.web.client import Web
from newsvane_spiders.web.manners import HeldError

log = logging.getLogger(__name__)


@dataclass
class Polled:
    """A source and its progress. A search feed has a `fixed` interval."""

    source: Source
    health: SourceHealth
    interval: float
    fixed: bool


class Poller:
    """`changed` and `removed` collect the addresses whose health is yet to be reported."""

    def __init__(self, web: Web, state: State, crawl: CrawlSettings, on_news: Callable[[], None]) -> None:
        self._web, self._state, self._crawl, self._on_news = web, state, crawl, on_news
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self.polled: dict[str, Polled] = {}
        self.changed: set[str] = set()
        self.removed: set[str] = set()
        self.new_items = 0
        web.manners.holds = state.holds()
        web.manners.on_hold = state.save_hold

    def set_sources(
        self, listed: Iterable[Source], search: Iterable[Source], owns: Callable[[Source], bool]
    ) -> None:
        """Stops the tasks of the sources that left or changed. `start` starts the new ones."""
        wanted = {without_login(source.url): (source, True) for source in search}
        wanted |= {without_login(source.url): (source, False) for source in listed}
        stored = self._state.sources()
        self.removed = (self.removed | stored.keys() | self.polled.keys()) - wanted.keys()
        for url, polled in list(self.polled.items()):
            if wanted.get(url) != (polled.source, polled.fixed):
                del self.polled[url]
                if task := self._tasks.pop(url, None):
                    task.cancel()
        for url, (source, fixed) in wanted.items():
            if url not in self.polled and owns(source):
                health, interval = stored.get(url) or (SourceHealth(url=url, name=""), 0)
                health.name = source.name or url.partition("://")[2]
                self.polled[url] = Polled(source, health, interval, fixed)
                self.changed.add(url)

    def start(self, group: asyncio.TaskGroup) -> None:
        for url in self.polled.keys() - self._tasks.keys():
            self._tasks[url] = group.create_task(self._keep_polling(self.polled[url]))

    async def _keep_polling(self, polled: Polled) -> None:
        health = polled.health
        if health.last_poll and health.next_poll:  # After a restart, soon, but no sooner than is polite.
            soon = health.last_poll + timedelta(seconds=self._crawl.min_interval)
            health.next_poll = health.next_poll if polled.fixed else soon
        while True:
            if health.next_poll:
                await asyncio.sleep(health.next_poll.timestamp() - time.time())
            await self.poll(polled)

    async def poll(self, polled: Polled) -> None:
        source, health, new = polled.source, polled.health, 0
        # With other settings the same bytes give other records, so the memory of them starts anew.
        key = digest(health.url, source.model_dump_json(exclude={"url", "name"}, exclude_defaults=True))
        walk = Walk(self._web, source, partial(self._state.recall, key))
        try:
            async for page in walk.pages():
                if stored := self._state.store(key, page, first_poll=health.last_success is None):
                    new += stored
                    self._on_news()
            complaint = walk.complaint
        except NewsvaneError:
            raise
        except Exception as error:
            if health.state != "failing":
                log.exception("%s could not be read.", health.name)
            complaint, walk.usable = f"newsvane could not read it ({type(error).__name__}).", False
        self.new_items += new
        self._note(polled, walk, new, complaint)

    def _note(self, polled: Polled, walk: Walk, new: int, complaint: str | None) -> None:
        health, crawl, now = polled.health, self._crawl, datetime.now(UTC)
        if walk.usable or complaint is None:
            if health.state == "failing":
                log.info("%s works again.", health.name)
            health.state, health.failures, health.items, health.last_success = "ok", 0, walk.items, now
            health.sporadic = polled.fixed or walk.reviews
            health.last_new_item = now if new else health.last_new_item
            wait = polled.interval = next_interval(polled.interval, new, crawl)
        else:
            if health.state != "failing":
                log.warning("%s: %s", health.name, complaint)
            health.state, health.failures = "failing", health.failures + 1
            wait = retry_interval(health.failures, crawl)
        # A little chance keeps sources that started together from staying together.
        wait = (crawl.search_interval if polled.fixed else wait) * random.uniform(1, 1.1)
        held = [error.until - now.timestamp() for error in walk.errors if isinstance(error, HeldError)]
        health.error, health.last_poll = complaint and complaint[:500], now
        health.next_poll = now + timedelta(seconds=max([wait, *held]))
        POLLS.labels("failed" if health.failures else "new" if new else "unchanged").inc()
        self._state.save_source(health, polled.interval)
        self.changed.add(health.url)
