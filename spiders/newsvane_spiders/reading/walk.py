"""One reading of one source: its page, and the feeds, sitemaps or further reviews that it leads to."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from typing import NamedTuple

from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.document import Link, Record, published_since
from newsvane_spiders.reading.discovery import is_front_page
from newsvane_spiders.reading.memory import Memory
from newsvane_spiders.reading.visit import Page, Visitor
from newsvane_spiders.web.addresses import Reach
from newsvane_spiders.web.client import Web
from newsvane_spiders.web.manners import HeldError

log = logging.getLogger(__name__)
MAX_DEPTH = 4
MAX_ARCHIVE_PAGES = 50_000
_RECHECK = 3600
_LONGEST_HOLD = 900
_TRIES = 3


class _Step(NamedTuple):
    link: Link
    reach: Reach
    depth: int
    settled: bool  # Nothing suggests that the page has changed.


class Walk:
    """With `recall`, it skips what has not changed. With `since`, it reads an archive back to then."""

    def __init__(
        self,
        web: Web,
        source: Source,
        recall: Callable[[str], Memory | None] = lambda url: None,
        since: datetime | None = None,
    ) -> None:
        self._visitor = Visitor(web, source, since)
        self._url, self._recall, self._since = self._visitor.first_url, recall, since
        self._limit = MAX_ARCHIVE_PAGES if since else source.max_pages
        self._steps = [_Step(Link(self._url), "anywhere", 0, False)]  # A stack: the next one is last.
        self._known = {self._url}
        self._problems: list[str] = []
        self._signposts = 0
        self.read = 0
        self.items = 0
        self.usable = False
        self.reviews = False
        self.errors: list[SourceError] = []

    @property
    def waiting(self) -> int:
        """How many known pages are not yet read."""
        return len(self._known) - self.read

    @property
    def complaint(self) -> str | None:
        """What went wrong, if anything. A plain sitemap beside a useful one is nothing wrong."""
        complaints = [*map(str, self.errors), *(() if self.usable else self._problems)]
        return complaints[0] if complaints else None

    async def pages(self) -> AsyncIterator[Page]:
        """A page that fails is noted in `errors`, and the others are still read."""
        while self._steps and self.read - min(self._signposts, MAX_DEPTH) < self._limit:
            step = self._steps.pop()
            where = "" if step.link.url == self._url else f"{step.link.url}: "
            try:
                page = await self._visit(step)
                self._follow(step, page)
            except SourceError as error:
                self.errors.append(SourceError(f"{where}{error}") if where else error)
                continue
            finally:
                self.read += 1
            if page.memory.problem:
                self._problems.append(where + page.memory.problem)
            elif page.memory.kind in ("site", "index"):
                self._signposts += 1
            else:
                self.usable = True
            self.items += page.memory.items
            self.reviews |= page.memory.kind == "reviews"
            page.records[:] = published_since(page.records, self._since)
            yield page

    async def distinct_records(self) -> AsyncIterator[list[Record]]:
        """Each page's records, less those that an earlier page gave."""
        given: set[str | None] = set()
        async for page in self.pages():
            yield [record for record in page.records if record.id not in given]
            given.update(record.id for record in page.records)

    async def _visit(self, step: _Step) -> Page:
        url = step.link.url
        memory = self._recall(url)
        if memory and time.time() - memory.checked < _RECHECK:
            settled = step.settled and memory.changed_at == step.link.changed_at
            if settled or (memory.kind == "site" and is_front_page(url)):
                return Page(url, [], memory)
        for _ in range(_TRIES - 1 if self._since else 0):  # An archive has no next poll, so it waits.
            try:
                return await self._visitor.visit(step.link, step.reach, memory)
            except HeldError as held:
                if held.until - time.time() > _LONGEST_HOLD:
                    raise
                log.warning("%s: %s Waiting.", url, held)
                await asyncio.sleep(held.until - time.time() + 0.05)
        return await self._visitor.visit(step.link, step.reach, memory)

    def _follow(self, step: _Step, page: Page) -> None:
        memory, now = page.memory, datetime.now(UTC)
        paging = memory.kind == "reviews"
        depth = step.depth if paging else step.depth + 1
        if memory.links and depth > MAX_DEPTH:
            raise SourceError(f"Its sitemap indexes are nested more than {MAX_DEPTH} deep.")
        if paging and (since := self._since) and all((r.published_at or now) < since for r in page.records):
            return
        steps = []
        for position, link in enumerate(memory.links):
            if link.url not in self._known and len(self._known) <= MAX_ARCHIVE_PAGES:
                self._known.add(link.url)
                settled = not page.records if paging else position > 0 and _trusted(link.changed_at, now)
                steps.append(_Step(link, memory.reach, depth, settled))
        self._steps += reversed(steps)


def _trusted(changed_at: datetime | None, now: datetime) -> bool:
    """A date without a time does not move while that day's sitemap grows."""
    if changed_at is None:
        return False
    return bool(changed_at.minute or changed_at.second) or (now - changed_at).days > 1
