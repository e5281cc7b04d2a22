"""What a parser is told, and what it answers."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from newsvane.dates import parse_date
from newsvane.records import Headline, Review
from newsvane.settings.sources import Source
from newsvane_spiders.parsers.links import host_name

Record = Headline | Review
Kind = Literal["feed", "sitemap", "index", "reviews", "site"]

_HOME_ZONES = {
    "nl": "Europe/Amsterdam",
    "fr": "Europe/Paris",
    "fr-ca": "America/Toronto",
    "en-gb": "Europe/London",
}
_PLACEHOLDER_YEAR = 1970  # What software prints for a date that was never set.


class Link(NamedTuple):
    """A page to read next. `changed_at` is a sitemap index's word on it."""

    url: str
    changed_at: datetime | None = None


class Feed(NamedTuple):
    """What a feed says of itself. `site` is its home page's host, and `base` resolves its links."""

    title: str
    site: str | None
    base: str | None
    lang: str | None


@dataclass
class Document:
    """`problem` says why a well-formed document is of no use."""

    kind: Kind
    records: list[Record] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    problem: str | None = None


@dataclass(frozen=True)
class Origin:
    """Where a document came from. `url` is None for a file."""

    source: Source
    url: str | None = None

    def date(self, text: str | None, lang: str | None) -> datetime | None:
        if not text:
            return None
        tag = lang or ""
        zone = self.source.timezone or _HOME_ZONES.get(tag) or _HOME_ZONES.get(tag[:2])
        when = parse_date(text, lang, ZoneInfo(zone) if zone else UTC)
        return when if when and when.year > _PLACEHOLDER_YEAR else None

    def publisher(self, named: str | None, link: str | None, feed: Feed | None = None) -> str | None:
        """A publisher has many feeds under many titles, so its site's name comes before those."""
        host, site = host_name(link), feed.site if feed else None
        if link is None or (host and site and host.endswith("." + site)):
            host = site or host_name(self.url)
        return (
            self.source.publisher
            or named
            or host
            or self.source.name
            or (feed.title if feed else None)
            or host_name(link or self.url, numeric=True)
        )


def language_code(tag: str | None) -> str | None:
    return tag[:2] if tag else None


def published_since(records: list[Record], since: datetime | None) -> list[Record]:
    """A record without a date may be recent, and stays."""
    return [record for record in records if since is None or (record.published_at or since) >= since]


def every_field(record: Record) -> dict[str, Any]:
    """For people and spreadsheets, which want a missing date shown as null or an empty cell."""
    return {name: value for name, value in asdict(record).items() if name not in ("schema", "backfill")}
