"""Spiders that read once and need no Kafka: `scrapy crawl news -a url=https://example.org/rss -o out.csv`.

Without `url` they read the home's sources. Other arguments are `home`, `since`, and a source's own keys.
"""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, UsageError

from newsvane.errors import NewsvaneError
from newsvane.records import Headline, Review
from newsvane.settings.load import load_settings
from newsvane.settings.sources import Source
from newsvane_spiders.parsers.document import Record
from newsvane_spiders.parsers.links import without_login
from newsvane_spiders.reading.walk import Walk
from newsvane_spiders.sources.listed import listed_sources
from newsvane_spiders.sources.typed import parse_since, source_for
from newsvane_spiders.spiders.export import as_row
from newsvane_spiders.web.client import Web
from newsvane_spiders.web.settings import configure


class SourceSpider(Spider):
    """One kind of record, so that an export has one set of columns."""

    wanted: ClassVar[type[Headline] | type[Review]]
    sources: list[Source]
    since: datetime | None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **options: Any) -> Self:
        home, since, url = (options.pop(name, None) for name in ("home", "since", "url"))
        if options and not url:
            raise UsageError(f"-a {min(options)} needs -a url=ADDRESS.", print_help=False)
        try:
            settings = load_settings(Path(home) if home else None)
            sources = (
                [source_for(settings, url, **options | {"kind": cls.name})]
                if url
                else listed_sources(settings)
            )
            start = parse_since(since) if since else None
        except NewsvaneError as error:
            raise UsageError(str(error), print_help=False) from None
        configure(crawler.settings, settings.crawl)
        sources = [source for source in sources if source.kind in ("auto", cls.name)]
        return super().from_crawler(crawler, *args, sources=sources, since=start)

    async def start(self) -> AsyncIterator[dict[str, Any]]:
        web = Web(self.crawler)
        walks = [Walk(web, source, since=self.since) for source in self.sources]
        pages: asyncio.Queue[list[Record] | None] = asyncio.Queue(4)

        async def read(source: Source, walk: Walk) -> None:
            async for records in walk.distinct_records():
                await pages.put(records)
            if walk.complaint:
                self.logger.error("%r: %r", without_login(source.url), walk.complaint)

        async def read_all() -> None:
            try:
                await asyncio.gather(*map(read, self.sources, walks))
            finally:
                await pages.put(None)

        reading = asyncio.create_task(read_all())
        while (records := await pages.get()) is not None:
            for record in records:
                if isinstance(record, self.wanted):
                    yield as_row(record)
        await reading
        if not any(walk.usable for walk in walks):
            raise CloseSpider("no source could be read", error=True)


class NewsSpider(SourceSpider):
    """Headlines, from feeds, news sitemaps, or a site that has either."""

    name = "news"
    wanted = Headline


class ReviewSpider(SourceSpider):
    """Reviews, page after page."""

    name = "reviews"
    wanted = Review
