"""Runs the crawl role, with its probes and signals."""

import asyncio
import gc
import logging
import resource
import signal
import time
from contextlib import AsyncExitStack, closing, suppress
from datetime import datetime

from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.logs import STARTED, setup_logging
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.settings.home import make_home
from newsvane_spiders.polling.archive import backfill, mark_polling
from newsvane_spiders.polling.following import Sources
from newsvane_spiders.polling.pipeline import KafkaPipeline
from newsvane_spiders.polling.poller import Poller
from newsvane_spiders.polling.reporting import Reporter
from newsvane_spiders.polling.state import STATE_FILE, State
from newsvane_spiders.sources.listed import Shard
from newsvane_spiders.web.client import Web, open_web

log = logging.getLogger(__name__)
_LAST_SEND = 3
_OPEN_FILES = 8192


def run_crawler(settings: Settings, shard: Shard, once: bool, since: datetime | None) -> None:
    """Polls until SIGTERM or Ctrl-C or, with `once` or `since`, until each source is read."""
    setup_logging(settings, "crawl")
    if settings.crawl.state is None:
        make_home(settings.home)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # Every stalled source holds a socket.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    try:
        with closing(State(settings.crawl.state or settings.home / STATE_FILE)) as state:
            asyncio.run(_Crawler(settings, state, shard).run(once, since))
    except* NewsvaneError as failures:
        failure: BaseException = failures
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        raise failure from None


class _Crawler:
    def __init__(self, settings: Settings, state: State, shard: Shard) -> None:
        self._settings, self._state, self._shard = settings, state, shard
        self._sources = Sources(settings)
        self._probes = Probes(settings, "crawl")
        self._pipeline = KafkaPipeline(settings, state.path, self._probes)

    async def run(self, once: bool, since: datetime | None) -> None:
        async with AsyncExitStack() as stack:
            web = await stack.enter_async_context(open_web(self._settings.crawl))
            poller = Poller(web, self._state, self._settings.crawl, self._pipeline.wake)
            reporter = Reporter(self._settings, self._probes, poller)
            stack.push_async_callback(reporter.close)
            gc.freeze()
            async with asyncio.TaskGroup() as group:
                helpers = [group.create_task(self._watch()), group.create_task(reporter.keep_reporting())]
                job = (
                    self._backfill(web, since)
                    if since
                    else self._once(poller)
                    if once
                    else self._poll(poller)
                )
                work = group.create_task(job)
                for number in (signal.SIGTERM, signal.SIGINT):
                    asyncio.get_running_loop().add_signal_handler(number, work.cancel)
                await asyncio.wait([work])
                for task in helpers:
                    task.cancel()
        if work.cancelled():
            with suppress(TimeoutError, UnavailableError):  # What is left goes out at the next start.
                await asyncio.wait_for(self._drain(), _LAST_SEND)
            if once or since:
                raise NewsvaneError(
                    "Stopped before the end. Running it again publishes only what is missing."
                )

    async def _poll(self, poller: Poller) -> None:
        sources = self._sources
        with mark_polling(self._state):
            async with asyncio.TaskGroup() as group:
                group.create_task(sources.follow_list(self._probes))
                if self._settings.crawl.search:
                    group.create_task(sources.follow_watchlist())
                poller.set_sources(sources.listed, sources.search, self._shard.owns)
                STARTED.info(
                    "Polling %d sources. Probes and metrics are at %s", len(poller.polled), self._probes.url
                )
                while True:
                    poller.start(group)
                    await sources.changed.wait()
                    sources.changed.clear()
                    poller.set_sources(sources.listed, sources.search, self._shard.owns)

    async def _once(self, poller: Poller) -> None:
        if self._settings.crawl.search:
            await self._sources.read_watchlist()
        poller.set_sources(self._sources.listed, self._sources.search, self._shard.owns)
        await asyncio.gather(*map(poller.poll, poller.polled.values()))
        failing = sum(polled.health.state == "failing" for polled in poller.polled.values())
        await self._conclude(poller.new_items, len(poller.polled), failing)

    async def _backfill(self, web: Web, since: datetime) -> None:
        sources = list(filter(self._shard.owns, self._sources.listed))
        new, failing = await backfill(web, self._state, sources, since, self._pipeline.wake)
        await self._conclude(new, len(sources), failing)

    async def _conclude(self, new: int, sources: int, failing: int) -> None:
        await self._drain()
        log.info("Published %d new items from %d sources, of which %d failed.", new, sources, failing)
        if sources and failing == sources and not new:
            raise NewsvaneError("No source could be read.")

    async def _drain(self) -> None:
        self._pipeline.finish()
        while self._pipeline.running:
            await asyncio.sleep(0.02)
        if self._pipeline.failure:
            raise self._pipeline.failure
        if "kafka" in self._probes.problems and (unsent := self._state.unsent()):
            raise UnavailableError(
                f"Kafka at {self._settings.kafka.servers} does not answer. "
                f"{unsent:,} items wait in {self._state.path}, and the next crawl sends them.",
                "Kafka",
            )

    async def _watch(self) -> None:
        while True:
            self._state.forget_expired(time.time())
            for _ in range(6 * 3600):
                self._probes.beat()
                if self._pipeline.failure:
                    raise self._pipeline.failure
                await asyncio.sleep(1)
