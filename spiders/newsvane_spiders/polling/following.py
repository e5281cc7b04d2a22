"""Keeps the poller's sources in step with the source list and the watchlist."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress

from newsvane.config.entries import Company
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.topics import ensure_topics
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.settings.sources import Source
from newsvane_spiders.sources.listed import list_files, listed_sources
from newsvane_spiders.sources.search import search_sources

log = logging.getLogger(__name__)


class Sources:
    """`listed` and `search` as they stand. `changed` is set when either does."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stamps = self._file_stamps()
        self.listed = listed_sources(settings)
        self.search: list[Source] = []
        self.changed = asyncio.Event()

    async def follow_list(self, probes: Probes) -> None:
        """A broken edit keeps the last good list."""
        earlier = self._stamps
        while True:
            await asyncio.sleep(1)
            stamps = self._file_stamps()
            if stamps == earlier != self._stamps:  # Changed, and no longer being written.
                self._stamps = stamps
                try:
                    self.listed = await asyncio.to_thread(listed_sources, self._settings, starter=False)
                except NewsvaneError as error:
                    probes.problems.pop("source list", None)
                    probes.report("source list", f"{error} The last good list stays in use.")
                else:
                    probes.problems.pop("source list", None)
                    log.info("The source list changed: %d sources.", len(self.listed))
                    self.changed.set()
            earlier = stamps

    def _file_stamps(self) -> list[object]:
        stamps: list[object] = []
        for path in list_files(self._settings):
            with suppress(OSError):
                stat = path.stat()
                stamps.append((path, stat.st_mtime_ns, stat.st_size, stat.st_ino))
        return stamps

    async def read_watchlist(self) -> None:
        from newsvane.config.log import read_config

        await asyncio.to_thread(ensure_topics, self._settings)
        self._search_for((await read_config(self._settings)).of(Company))

    async def follow_watchlist(self) -> None:
        """While Kafka is down, the last search feeds stay. The pipeline reports the outage."""
        from newsvane.config.log import follow_config

        companies = None
        while True:
            with suppress(UnavailableError):
                await asyncio.to_thread(ensure_topics, self._settings)
                async with follow_config(self._settings) as config:
                    while True:
                        if config.current.of(Company) is not companies:
                            self._search_for(companies := config.current.of(Company))
                        await asyncio.sleep(1)
            await asyncio.sleep(2)

    def _search_for(self, companies: Mapping[str, Company]) -> None:
        self.search = list(search_sources(companies.values(), self._settings.crawl))
        self.changed.set()
