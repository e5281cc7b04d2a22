"""Reads the sources' archives back to a date. Those records never alert."""

import asyncio
import fcntl
import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from newsvane.settings.sources import Source
from newsvane_spiders.parsers.links import without_login
from newsvane_spiders.polling.state import State
from newsvane_spiders.reading.walk import Walk
from newsvane_spiders.web.client import Web

log = logging.getLogger(__name__)
_STILL_NEWS = timedelta(hours=1)


def mark_polling(state: State) -> IO[str]:
    """While the file that this returns is open, a backfill knows that a crawler is polling."""
    lock = state.path.with_suffix(".polling").open("w")
    fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


def _is_polled(state: State) -> bool:
    with state.path.with_suffix(".polling").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


async def backfill(
    web: Web, state: State, sources: Sequence[Source], since: datetime, on_news: Callable[[], None]
) -> tuple[int, int]:
    """Returns how many records were new, and how many sources could not be read in full."""
    # A running crawler is left the last hour: were it marked as seen here, its alerts would be lost.
    until = datetime.now(UTC) - _STILL_NEWS if _is_polled(state) else None
    walks = [Walk(web, source, since=since) for source in sources]
    columns = (TextColumn("Pages"), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"))
    new = 0

    async def read(source: Source, walk: Walk) -> None:
        nonlocal new
        async for page in walk.pages():
            if until:
                page.records[:] = [
                    record for record in page.records if (record.published_at or until) < until
                ]
            for record in page.records:
                record.backfill = True
            new += state.store(None, page, first_poll=True)
            on_news()
        if walk.complaint:
            log.warning("%s: %s", source.name or without_login(source.url), walk.complaint)

    with Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True)) as progress:
        bar = progress.add_task("")
        reading = asyncio.gather(*map(read, sources, walks))
        try:
            while not reading.done():
                await asyncio.wait([reading], timeout=0.2)
                done = sum(walk.read for walk in walks)
                total = done + sum(walk.waiting for walk in walks)
                progress.update(bar, completed=done, total=total, description=f"{new:,} new items")
        finally:
            reading.cancel()
        await reading
    return new, sum(walk.complaint is not None for walk in walks)
