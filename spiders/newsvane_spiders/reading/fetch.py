"""Reads one source or file, and keeps no state."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from newsvane.errors import NewsvaneError
from newsvane.settings.sources import CrawlSettings, Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse, stamp
from newsvane_spiders.parsers.document import Origin, Record, published_since
from newsvane_spiders.parsers.links import without_login
from newsvane_spiders.parsers.pages import NOT_A_SOURCE

Show = Callable[[list[Record]], None]


def fetch_file(
    path: Path, source: Source, crawl: CrawlSettings, since: datetime | None, show: Show
) -> list[str]:
    """Shows the file's records, and returns remarks for the user. It follows no links."""
    try:
        with path.open("rb") as file:
            document = parse(file.read(crawl.max_bytes + 1), Origin(source), crawl.max_bytes)
        if document.kind == "site" and not document.links:
            raise SourceError(NOT_A_SOURCE)
        if document.kind == "reviews" and document.problem:
            raise SourceError(document.problem)
    except FileNotFoundError:
        raise NewsvaneError(f"There is no file {path}. An address starts with https://.") from None
    except OSError as error:
        raise NewsvaneError(f"Cannot read {path}: {error.strerror}.") from None
    except SourceError as error:
        raise NewsvaneError(f"{path}: {error}") from None
    stamp(document.records, datetime.now(UTC))
    show(published_since(document.records, since))
    if document.links:
        return [
            f"{path} leads to {document.links[0].url}. Links are followed from an address, not from a file."
        ]
    return [f"{path}: {document.problem}"] if document.problem else []


def fetch_url(source: Source, crawl: CrawlSettings, since: datetime | None, show: Show) -> list[str]:
    """Shows the records that a first poll or a backfill would find, and returns remarks for the user."""
    from newsvane_spiders.reading.walk import Walk  # Scrapy is slow to import, and a file does not need it.
    from newsvane_spiders.web.client import open_web

    async def read() -> Walk:
        async with open_web(crawl) as web:
            walk = Walk(web, source, since=since)
            async for records in walk.distinct_records():
                show(records)
            return walk

    walk = asyncio.run(read())
    url = without_login(source.url)
    if walk.errors and not walk.usable:
        raise NewsvaneError(f"{url}: {walk.complaint}")
    remarks = [f"{url}: {walk.complaint}"] if walk.complaint else []
    if walk.waiting:
        remarks.append(f"Stopped after {walk.read} pages. Use --since DATE to read further back.")
    return remarks
