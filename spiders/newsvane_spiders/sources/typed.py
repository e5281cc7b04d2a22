"""Sources and dates as typed on a command line."""

from datetime import UTC, datetime
from typing import Any

from newsvane.dates import is_ambiguous, parse_date
from newsvane.errors import NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.sources import Source
from newsvane_spiders.sources.listed import listed_sources
from newsvane_spiders.sources.lists import make_source


def source_for(settings: Settings, url: str, **options: Any) -> Source:
    """The source as the user configured it, if they did, with these options on top."""
    typed = make_source(url=url, **options)
    listed = next(
        (source for source in listed_sources(settings, starter=False) if source.url == typed.url), typed
    )
    return listed.model_copy(update=typed.model_dump(exclude_unset=True))


def parse_since(text: str) -> datetime:
    since = None if is_ambiguous(text) else parse_date(text)
    if since is None:
        raise NewsvaneError(f"Write the date {text!r} as year-month-day, such as 2026-03-15.")
    if since > datetime.now(UTC):
        raise NewsvaneError(f"The date {text!r} is in the future.")
    return since
