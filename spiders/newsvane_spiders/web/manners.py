"""A downloader middleware: robots.txt, Crawl-delay, Retry-After, and few requests at once to a host.

Scrapy's own robots.txt middleware never reads the file again, and takes a failure to read it as consent.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from newsvane.dates import parse_date
from newsvane_spiders.errors import RefusedError, SourceError
from newsvane_spiders.web.robots import Robots
from newsvane_spiders.web.turns import Turns

_ROBOTS_KEPT = 6 * 3600
_ROBOTS_RETRY = 1
_SEARCH_HOSTS = ("www.bing.com", "news.google.com")
_SEARCH_GAP = 2  # A watchlist makes hundreds of search feeds, all on one host.
_DEFAULT_WAIT = 60
_MAX_WAIT = 7 * 86_400


class HeldError(SourceError):
    def __init__(self, until: float) -> None:
        when = datetime.fromtimestamp(until, UTC)
        super().__init__(f"Its server asked for no more requests until {when:%Y-%m-%d %H:%M:%S} UTC.")
        self.until = until


def wait_asked(status: int, retry_after: str | None, now: float) -> float:
    """The seconds for which an answer tells the crawler to stay away."""
    if status < 400 or not (retry_after or status == 429):
        return 0
    text = (retry_after or "").strip()
    if text.replace(".", "", 1).isdecimal():
        return min(float(text), _MAX_WAIT)
    when = parse_date(text)
    return min(max(when.timestamp() - now, 0), _MAX_WAIT) if when else _DEFAULT_WAIT


@dataclass
class _Host:
    turns: Turns = field(default_factory=lambda: Turns(4))
    next_request: float = 0
    robots: Robots | None = None
    robots_error: str | None = None
    robots_expire: float = 0
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Manners:
    """`holds` maps a host to the time until which it wants no requests."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._turns = Turns(64)
        self._hosts: dict[str, _Host] = defaultdict(_Host)
        self.holds: dict[str, float] = {}
        self.on_hold: Callable[[str, float], None] = lambda host, until: None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        host = self._hosts[f"{url.scheme}://{url.netloc}"]
        self._check_hold(url.netloc)
        if not request.meta.get("dont_obey_robotstxt"):
            robots = await self.robots(request)
            if not robots.allows(request.url):
                raise SourceError("The site's robots.txt forbids this address.")
            if gap := max(robots.delay, _SEARCH_GAP if url.netloc in _SEARCH_HOSTS else 0):
                start = max(time.monotonic(), host.next_request)
                host.next_request = start + gap
                await asyncio.sleep(start - time.monotonic())
        request.meta["turns"] = [await host.turns.take(), await self._turns.take()]
        self._check_hold(url.netloc)  # It may have begun during the wait.

    def process_response(self, request: Request, response: Response) -> Response:
        self.process_exception(request, None)
        now = time.time()
        retry_after = response.headers.get("Retry-After")
        if wait := wait_asked(response.status, retry_after.decode("latin-1") if retry_after else None, now):
            host = urlparse_cached(request).netloc
            until = self.holds[host] = max(now + wait, self.holds.get(host, 0))
            self.on_hold(host, until)
            raise HeldError(until)
        return response

    def process_exception(self, request: Request, exception: Exception | None) -> None:
        for give_back in request.meta.pop("turns", ()):
            give_back()

    def _check_hold(self, netloc: str) -> None:
        if (until := self.holds.get(netloc, 0)) > time.time():
            raise HeldError(until)

    async def robots(self, request: Request) -> Robots:
        """The rules of the request's site. While they cannot be read, the last ones hold."""
        url = urlparse_cached(request)
        site = f"{url.scheme}://{url.netloc}"
        host = self._hosts[site]
        async with host.robots_lock:
            if time.monotonic() >= host.robots_expire:
                try:
                    host.robots = await self._read_robots(site, request)
                    host.robots_expire = time.monotonic() + _ROBOTS_KEPT
                except (HeldError, RefusedError):
                    raise
                except SourceError as error:
                    host.robots_error, host.robots_expire = str(error), time.monotonic() + _ROBOTS_RETRY
        if host.robots is None:
            raise SourceError(host.robots_error)
        return host.robots

    async def _read_robots(self, site: str, cause: Request) -> Robots:
        assert self._crawler.engine
        meta = {"dont_obey_robotstxt": True, "reach": cause.meta.get("reach", "public")}
        request = Request(f"{site}/robots.txt", meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except IgnoreRequest:  # Endless redirects, which the RFC counts as no file.
            return Robots()
        if response.status >= 500:
            raise SourceError(f"Its server answers {response.status} for robots.txt, which means keep out.")
        return Robots(response.body if response.status == 200 else b"")
