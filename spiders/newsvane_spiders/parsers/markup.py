"""Reads XML as publishers write it, well formed or not. It sees no DOCTYPE, so no entity can expand."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any, TypeVar

from lxml import etree

from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.text import HTML_TAGS

Element = Any
Result = TypeVar("Result")

_NAME = r"[A-Za-z_][\w.:-]*+"
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:!doctype\s+(?=html)|\w+:)?(rss|feed|rdf|urlset|sitemapindex|opml|html)[\s>/]",
    re.I | re.S,
)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CLOSED = re.compile(rf"</({_NAME})")
_HTML = re.compile(HTML_TAGS, re.I)
_SUSPECT = re.compile(
    r"<!\[CDATA\[.*?(?:]]>|\Z)|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot|apos);)|]]>"
    rf"""|<(?=/?({_NAME})(?:\s++{_NAME}\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+\s*+(/?)>)|<""",
    re.S,
)
_ESCAPES = {"&": "&amp;", "<": "&lt;", "]]>": "]]&gt;"}
_ENTRY_ENDS = ("</item>", "</entry>", "</url>", "</sitemap>")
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
        return read(_elements(text, tags, recover=False))
    except etree.XMLSyntaxError:
        try:
            return read(_elements(_repair(text), tags, recover=True))
        except etree.XMLSyntaxError as error:
            raise SourceError(f"Its XML is broken beyond repair: {error.msg}") from error


def _elements(text: str, tags: tuple[str, ...], recover: bool) -> Iterator[Element]:
    for _, element in etree.iterparse(
        BytesIO(text.encode(errors="replace")),
        tag=[f"{{*}}{tag}" for tag in tags],
        recover=recover,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    ):
        yield element


def _repair(text: str) -> str:
    """Escapes what is not XML. Left to itself, libxml2's recovery drops it: "K&M" would become "K"."""
    text = _FORBIDDEN.sub(lambda match: " " if match[0].isspace() else "", text)
    closed = set(_CLOSED.findall(text))
    root = re.match(rf"<({_NAME})", text)
    if root and root[1] not in closed:  # Cut short. Its last entry may end in mid-word.
        ends = [text.rfind(end) + len(end) for end in _ENTRY_ENDS if end in text]
        if not ends:
            raise SourceError("It breaks off before its first item.")
        text = text[: max(ends)]
    closed.update([root[1] if root else "", "channel"])

    def escape(match: re.Match[str]) -> str:
        name = match[1]
        if name and (name in closed or match[2]) and not _HTML.fullmatch(name):
            return "<"
        return _ESCAPES.get(match[0], match[0])

    return _SUSPECT.sub(escape, text)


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
