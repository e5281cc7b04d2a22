"""Requests one page, and parses it only if it changed."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace
from w3lib.http import basic_auth_header

from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse, stamp
from newsvane_spiders.parsers.document import Document, Link, Origin, Record
from newsvane_spiders.parsers.links import without_login
from newsvane_spiders.parsers.pages import NOT_A_SOURCE
from newsvane_spiders.reading.discovery import is_front_page, is_news, listed_sitemaps, usual_feed
from newsvane_spiders.reading.memory import Memory, body_digest, compare, conditions
from newsvane_spiders.web.addresses import Reach
from newsvane_spiders.web.client import Answer, Web

_PARSE_IN_THREAD = 256 * 1024


class Page(NamedTuple):
    """`records` are those that the page did not hold when it was last read."""

    url: str
    records: list[Record]
    memory: Memory


class Visitor:
    def __init__(self, web: Web, source: Source, since: datetime | None) -> None:
        self._web, self._source, self._since = web, source, since
        self.first_url = without_login(source.url)

    async def visit(self, link: Link, reach: Reach, memory: Memory | None) -> Page:
        headers = conditions(memory, datetime.now(UTC)) | self._login(link.url)
        answer = await self._web.get(link.url, reach, headers)
        now = datetime.now(UTC)
        records: list[Record] = []
        if answer.body is not None:
            records, memory = await self._read(answer, answer.body, memory, first=link.url == self.first_url)
            stamp(records, now)
        elif memory is None or "Cache-Control" in headers:
            raise SourceError("Its server answers 304 Not Modified, even when asked for a fresh copy.")
        else:
            memory = replace(memory, not_modified=memory.not_modified + 1)
        return Page(link.url, records, replace(memory, checked=now.timestamp(), changed_at=link.changed_at))

    async def _read(
        self, answer: Answer, body: bytes, old: Memory | None, first: bool
    ) -> tuple[list[Record], Memory]:
        etag, modified = answer.headers.get("ETag"), answer.headers.get("Last-Modified")
        unmoved = old is not None and bool(etag or modified) and (etag, modified) == (old.etag, old.modified)
        stuck = unmoved and old is not None and old.stuck
        if old and old.kind != "site" and old.body == body_digest(body, old.kind):
            return [], replace(old, etag=etag, modified=modified, not_modified=0, stuck=stuck)
        origin = Origin(self._source, answer.url)
        job = (body, origin, self._web.max_bytes, answer.headers.get("Content-Type"))
        document = await asyncio.to_thread(parse, *job) if len(body) > _PARSE_IN_THREAD else parse(*job)
        if document.kind == "site":
            # Where a feed was or should be, a page means that the feed is broken.
            if not first or (old and old.kind != "site"):
                raise SourceError(NOT_A_SOURCE)
            document.links = await self._discover(document, answer, origin)
        elif document.kind == "index":
            document.links = self._worth_reading(document.links)
        elif document.kind == "reviews" and document.problem and first:
            raise SourceError(document.problem)
        records, prints = compare(document.records, old)
        return records, Memory(
            kind=document.kind,
            body=body_digest(body, document.kind),
            checked=0,
            reach=answer.reach,
            prints=prints,
            links=tuple(document.links),
            problem=document.problem,
            etag=etag,
            modified=modified,
            stuck=stuck or (unmoved and bool(records)),
        )

    async def _discover(self, page: Document, answer: Answer, origin: Origin) -> list[Link]:
        links = page.links
        if is_front_page(self.first_url):
            sitemaps = await listed_sitemaps(self._web, answer)
            if not links and not any(map(is_news, sitemaps)):
                links = await usual_feed(self._web, answer, origin)
            if self._since or not links:  # A feed holds no archive.
                links = [*links, *sitemaps]
        if not links:
            raise SourceError(NOT_A_SOURCE)
        return links

    def _worth_reading(self, links: list[Link]) -> list[Link]:
        """An index's sitemaps: for an archive the recent enough, else as many as one poll reads."""
        if since := self._since:
            # A date without a time may be a day early.
            return [link for link in links if since - (link.changed_at or since) < timedelta(days=1)]
        links = sorted(links, key=lambda link: not is_news(link))
        limit = self._source.max_pages
        if len(links) > limit and not any(link.changed_at for link in links):
            links = [links[0], links[-1], *links[1:-1]]  # The newest is at one end or the other.
        return links[: limit + 1]

    def _login(self, url: str) -> dict[str, str]:
        """The source's `user:password@`, for its own site alone."""
        if self._source.url == self.first_url or urlsplit(url)[:2] != urlsplit(self.first_url)[:2]:
            return {}
        own = urlsplit(self._source.url)
        login = basic_auth_header(unquote(own.username or ""), unquote(own.password or ""), "utf-8")
        return {"Authorization": login.decode()}
