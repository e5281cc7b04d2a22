"""Reads XML as publishers write it, well formed or not. It sees no DOCTYPE, so no entity can expand."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any, TypeVar

from lxml import etree

from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.repair import repair

Element = Any
Result = TypeVar("Result")

_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:!doctype\s+(?=html)|\w+:)?(rss|feed|rdf|urlset|sitemapindex|opml|html)[\s>/]",
    re.I | re.S,
)
_ROOT_SEARCH = 65_536


def find_root(text: str) -> tuple[str, int]:
    """The root element's name and place, past any blank lines, DOCTYPE or server warnings."""
    for match in _ROOT.finditer(text, 0, _ROOT_SEARCH):
        if match[1]:
            return match[1].lower(), match.start()
    return "html", 0


def read_xml(text: str, tags: tuple[str, ...], read: Callable[[Iterator[Element]], Result]) -> Result:
    """Gives `read` each element of these names as it ends. `text` starts at its root."""
    try:
        return read(_elements(text, tags))
    except SyntaxError:
        try:
            return read(_elements(repair(text, tags), tags))
        except SyntaxError as error:
            raise SourceError(f"Its XML is broken beyond repair: {error.msg}") from error


def _elements(text: str, tags: tuple[str, ...]) -> Iterator[Element]:
    """Passes over a prefix that was never declared. Any other fault may have cost text, and is raised."""
    events = etree.iterparse(
        BytesIO(text.encode(errors="replace")),
        tag=[f"{{*}}{name}" for tag in tags for name in (tag, tag.title(), tag.upper())],
        recover=True,
        huge_tree=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    for _, element in events:
        yield element
    if faults := events.error_log.filter_from_fatals():
        raise SyntaxError(faults[0].message)


@lru_cache(maxsize=1024)
def split_name(tag: str) -> tuple[str, str]:
    """A tag's namespace (or its prefix, if that was never declared) and its local name in lower case."""
    space, _, name = tag.rpartition("}" if tag[0] == "{" else ":")
    if ":" in name:
        space, _, name = name.rpartition(":")
    return space.removeprefix("{"), name.lower()


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""
