"""One reading of one source: its page, and the feeds, sitemaps or further reviews that it leads to."""

import asyncio
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.memory import Memory, body_digest, compare, conditions
from newsvane_spiders.parsers.detect import parse, stamp
from newsvane_spiders.parsers.document import Link, Origin, Record
from newsvane_spiders.parsers.links import web_link, without_login
from newsvane_spiders.parsers.pages import NOT_A_SOURCE
from newsvane_spiders.web.addresses import Reach
from newsvane_spiders.web.client import Answer, Web

MAX_DEPTH = 4
MAX_ARCHIVE_PAGES = 50_000
_RECHECK = 3600
_PARSE_IN_THREAD = 256 * 1024
_FEED_ADDRESS = re.compile(r"xml|rss|atom|feed|json|rdf|sitemap", re.I)
_NEWS_ADDRESS = re.compile(r"news|nieuws|actu", re.I)


class Page(NamedTuple):
    """`records` are those that the page did not hold when it was last read."""

    url: str
    records: list[Record]
    memory: Memory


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
        self._web, self._source, self._recall, self._since = web, source, recall, since
        self._url = without_login(source.url)
        self._limit = MAX_ARCHIVE_PAGES if since else source.max_pages
        self._steps = [_Step(Link(self._url), "anywhere", 0, False)]  # A stack: the next one is last.
        self._known = {self._url}
        self.read = 0
        self.items = 0
        self.usable = False
        self.errors: list[SourceError] = []
        self.problems: list[str] = []

    @property
    def waiting(self) -> int:
        """How many known pages are not yet read."""
        return len(self._known) - self.read

    @property
    def complaint(self) -> str | None:
        """What went wrong, if anything. A plain sitemap beside a useful one is nothing wrong."""
        complaints = [*map(str, self.errors), *(() if self.usable else self.problems)]
        return complaints[0] if complaints else None

    async def pages(self) -> AsyncIterator[Page]:
        """A page that fails is noted in `errors`, and the others are still read."""
        while self._steps and self.read <= self._limit:
            step = self._steps.pop()
            url = step.link.url
            try:
                page = await self._visit(step)
                self._follow(step, page)
            except SourceError as error:
                self.errors.append(error if url == self._url else SourceError(f"{url}: {error}"))
                continue
            finally:
                self.read += 1
            if page.memory.problem:
                self.problems.append(
                    page.memory.problem if url == self._url else f"{url}: {page.memory.problem}"
                )
            elif page.memory.kind not in ("site", "index"):
                self.usable = True
            self.items += page.memory.items
            if since := self._since:
                page.records[:] = [
                    record for record in page.records if (record.published_at or since) >= since
                ]
            yield page

    async def distinct_records(self) -> AsyncIterator[list[Record]]:
        """Each page's records, less those that an earlier page gave."""
        given: set[str | None] = set()
        async for page in self.pages():
            yield [record for record in page.records if record.id not in given]
            given.update(record.id for record in page.records)

    async def _visit(self, step: _Step) -> Page:
        url, now = step.link.url, datetime.now(UTC)
        memory = self._recall(url)
        if memory and now.timestamp() - memory.checked < _RECHECK:
            settled = step.settled and memory.changed_at == step.link.changed_at
            if settled or (memory.kind == "site" and urlsplit(url).path in ("", "/")):
                return Page(url, [], memory)
        headers = conditions(memory, now) | self._login(url)
        answer = await self._web.get(url, step.reach, headers)
        now = datetime.now(UTC)
        if answer.body is None:
            if memory is None or "Cache-Control" in headers:
                raise SourceError("Its server answers 304 Not Modified, even when asked for a fresh copy.")
            records: list[Record] = []
            memory = replace(memory, not_modified=memory.not_modified + 1)
        else:
            records, memory = await self._read(step, answer, answer.body, memory)
            stamp(records, now)
        return Page(url, records, replace(memory, checked=now.timestamp(), changed_at=step.link.changed_at))

    async def _read(
        self, step: _Step, answer: Answer, body: bytes, old: Memory | None
    ) -> tuple[list[Record], Memory]:
        etag, modified = answer.headers.get("ETag"), answer.headers.get("Last-Modified")
        same_validators = old is not None and (etag, modified) == (old.etag, old.modified)
        digest = body_digest(body)
        if old and old.body == digest and old.kind != "site":
            stuck = old.stuck and same_validators
            return [], replace(old, etag=etag, modified=modified, not_modified=0, stuck=stuck)
        job = (
            body,
            Origin(self._source, answer.url),
            self._web.max_bytes,
            answer.headers.get("Content-Type"),
        )
        document = await asyncio.to_thread(parse, *job) if len(body) > _PARSE_IN_THREAD else parse(*job)
        if document.kind == "site":
            if step.depth or (old and old.kind != "site"):
                raise SourceError(NOT_A_SOURCE)
            document.links = document.links or await self._listed_sitemaps(answer)
            if not document.links:
                raise SourceError(NOT_A_SOURCE)
        elif document.kind == "reviews" and document.problem and step.link.url == self._url:
            raise SourceError(document.problem)
        records, prints = compare(document.records, old)
        return records, Memory(
            kind=document.kind,
            body=digest,
            checked=0,
            reach=answer.reach,
            prints=prints,
            links=tuple(self._worth_reading(document.links) if document.kind == "index" else document.links),
            problem=document.problem,
            etag=etag,
            modified=modified,
            stuck=same_validators and bool(etag or modified) and bool(records or (old and old.stuck)),
        )

    async def _listed_sitemaps(self, answer: Answer) -> list[Link]:
        """Not for the address of a feed: a page there means that the feed is broken, and should say so."""
        if _FEED_ADDRESS.search(_after_host(self._url)):
            return []
        listed = await self._web.sitemaps(answer.url, answer.reach)
        links = [Link(url) for text in listed if (url := web_link(text, answer.url))]
        return [link for link in links if _NEWS_ADDRESS.search(_after_host(link.url))] or links

    def _worth_reading(self, links: list[Link]) -> list[Link]:
        if since := self._since:
            # A date without a time may be a day early.
            return [link for link in links if since - (link.changed_at or since) < timedelta(days=1)]
        return sorted(links, key=lambda link: not _NEWS_ADDRESS.search(_after_host(link.url)))[
            : self._limit + 1
        ]

    def _follow(self, step: _Step, page: Page) -> None:
        memory, now = page.memory, datetime.now(UTC)
        paging = memory.kind == "reviews"
        if memory.links and not paging and step.depth >= MAX_DEPTH:
            raise SourceError(f"Its sitemap indexes are nested more than {MAX_DEPTH} deep.")
        if paging and (since := self._since) and all((r.published_at or now) < since for r in page.records):
            return
        steps = []
        for position, link in enumerate(memory.links):
            if link.url not in self._known and len(self._known) <= MAX_ARCHIVE_PAGES:
                self._known.add(link.url)
                settled = not page.records if paging else position > 0 and _trusted(link.changed_at, now)
                steps.append(
                    _Step(link, memory.reach, step.depth or 1 if paging else step.depth + 1, settled)
                )
        self._steps += reversed(steps)

    def _login(self, url: str) -> dict[str, str]:
        """The source's `user:password@`, for its own site alone."""
        own = urlsplit(self._source.url)
        if own.username is None or urlsplit(url)[:2] != urlsplit(self._url)[:2]:
            return {}
        pair = f"{unquote(own.username)}:{unquote(own.password or '')}"
        return {"Authorization": "Basic " + b64encode(pair.encode()).decode()}


def _after_host(url: str) -> str:
    return re.sub(r"^\w+://[^/?]*", "", url)


def _trusted(changed_at: datetime | None, now: datetime) -> bool:
    """A date without a time does not move while that day's sitemap grows."""
    return changed_at is not None and bool(
        changed_at.minute or changed_at.second or (now - changed_at).days > 1
    )
