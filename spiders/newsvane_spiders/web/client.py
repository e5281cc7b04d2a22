"""Downloads through a running Scrapy engine, and words its failures for the user."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from http.client import responses
from typing import Any, NamedTuple

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.settings import Settings as ScrapySettings

from newsvane.settings.sources import CrawlSettings
from newsvane_spiders.errors import SourceError, too_large
from newsvane_spiders.web import settings as project
from newsvane_spiders.web.addresses import Reach
from newsvane_spiders.web.manners import Manners

_HINTS = {401: " It needs a login.", 403: " The site may block crawlers.", 404: " Check the address."}


class Answer(NamedTuple):
    """`body` is None for 304 Not Modified. `reach` is how far the body's links may lead."""

    url: str
    body: bytes | None
    headers: Mapping[str, str]
    reach: Reach


class Web:
    def __init__(self, crawler: Crawler) -> None:
        manners = crawler.get_downloader_middleware(Manners)
        assert manners and crawler.engine
        self.manners = manners
        self.max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._engine = crawler.engine

    async def get(self, url: str, reach: Reach, headers: Mapping[str, str]) -> Answer:
        try:
            request = Request(url, headers=headers, meta={"reach": reach})
            response = await self._engine.download_async(request)
        except DecompressionError as error:
            raise SourceError("Its answer is compressed, and damaged.") from error
        except IgnoreRequest as error:
            if str(error).startswith("max redirections"):
                raise SourceError("It redirects without end.") from error
            raise too_large(self.max_bytes) from error
        except ValueError as error:
            raise SourceError("It leads to an address that is not valid.") from error
        status = response.status
        if 300 <= status < 400 and status != 304:
            raise SourceError("It redirects to something other than an http or https address.")
        if status >= 400:
            name = responses.get(status, "Error")
            raise SourceError(f"Its server answers {status} {name}.{_HINTS.get(status, '')}")
        assert response.request
        wanted = ("Content-Type", "ETag", "Last-Modified")
        found = {name: value.decode("latin-1") for name in wanted if (value := response.headers.get(name))}
        return Answer(
            response.url, None if status == 304 else response.body, found, response.request.meta["reach"]
        )

    async def sitemaps(self, url: str, reach: Reach) -> list[str]:
        """Those that the site's robots.txt lists."""
        return (await self.manners.robots(Request(url, meta={"reach": reach}))).sitemaps


class _OpenSpider(Spider):
    """Stays open until told, for callers that decide as they go what to download."""

    name = "newsvane"
    opened: asyncio.Future[None]
    done: asyncio.Event

    async def start(self) -> AsyncIterator[Any]:
        self.opened.set_result(None)
        await self.done.wait()
        return
        yield


@asynccontextmanager
async def open_web(crawl: CrawlSettings) -> AsyncIterator[Web]:
    loop = asyncio.get_running_loop()
    # Each DNS lookup takes a thread, and a dead name server must not take them all.
    loop.set_default_executor(ThreadPoolExecutor(64))
    settings = ScrapySettings()
    settings.setmodule(project, priority="project")
    settings.setdict({"SPIDER_MODULES": [], "EXTENSIONS_BASE": {}, "STATS_DUMP": False}, priority="project")
    project.configure(settings, crawl)
    runner = AsyncCrawlerRunner(settings)
    crawler = runner.create_crawler(_OpenSpider)
    opened, done = loop.create_future(), asyncio.Event()
    running = runner.crawl(crawler, opened=opened, done=done)
    await asyncio.wait([opened, running], return_when=asyncio.FIRST_COMPLETED)
    if running.done():
        running.result()
    try:
        yield Web(crawler)
    finally:
        done.set()
        await crawler.stop_async(mode="fast")
        await running
