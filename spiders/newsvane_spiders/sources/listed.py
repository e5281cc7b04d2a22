"""The sources that the user listed, and which crawler reads each."""

import re
from pathlib import Path
from typing import NamedTuple, Self

import newsvane
from newsvane.errors import NewsvaneError
from newsvane.identity import digest
from newsvane.settings import Settings
from newsvane.settings.sources import Source
from newsvane_spiders.parsers.links import host_name
from newsvane_spiders.sources.lists import read_list

STARTER_LIST = Path(newsvane.__file__).parent / "bundled" / "sources.opml"
_HOME_LISTS = ("sources.opml", "sources.csv", "sources.xlsx")


class Shard(NamedTuple):
    """Number `number` of `total` crawlers, from 1. All sources on a host go to one, which paces that host."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
        if not match or int(match[1]) > int(match[2]) or not int(match[2]):
            raise NewsvaneError("--shard reads i/n, with i from 1 to n. For two crawlers: 1/2 and 2/2.")
        return cls(int(match[1]), int(match[2]))

    def owns(self, source: Source) -> bool:
        # 0/n is the same as n/n, so counting from 0, as a StatefulSet does, covers every source too.
        host = host_name(source.url, numeric=True) or ""
        return int(digest(host), 16) % self.total == self.number % self.total


def list_files(settings: Settings) -> list[Path]:
    """`crawl.source_list`, else the lists in the home folder."""
    if settings.crawl.source_list:
        return [settings.crawl.source_list]
    return [path for name in _HOME_LISTS if (path := settings.home / name).exists()]


def has_own_sources(settings: Settings) -> bool:
    """An empty `crawl.sources` counts: it asks for none."""
    return bool(list_files(settings)) or "sources" in settings.crawl.model_fields_set


def listed_sources(settings: Settings, starter: bool = True) -> list[Source]:
    """Each address once: the settings' word on it stands. With no list at all, the starter list."""
    files = [STARTER_LIST] if starter and not has_own_sources(settings) else list_files(settings)
    sources: dict[str, Source] = {}
    for source in (*settings.crawl.sources, *(source for path in files for source in read_list(path))):
        sources.setdefault(source.url, source)
    return list(sources.values())
