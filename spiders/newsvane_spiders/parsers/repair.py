"""Rewrites ill-formed XML as well-formed, keeping its text.

Left to itself, libxml2's recovery drops what it cannot read: "K&M" becomes "K", and one stray tag can cost
every item after it.
"""

import re
from collections import Counter

from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.text import HTML_TAGS

_NAME = r"[A-Za-z_][A-Za-z0-9_.:-]*+"
_AFTER_VALUE = rf"(?=\s*+(?:/?>|{_NAME}\s*+=))"
# A value may hold a "<", or quotes, or have no quotes around it.
_VALUE = rf"""(?>"[^"]*+"{_AFTER_VALUE}|"[^<>]*?"{_AFTER_VALUE}|'[^']*+'|[^\s"'<>]+?(?=\s|/?>))"""
_ATTRIBUTE = re.compile(rf"\s*+({_NAME})\s*+=\s*+({_VALUE})")
# A section or comment that is still open when the next begins was never closed, and is plain text.
_MARKUP = re.compile(
    r"(?P<section><!\[CDATA\[(?:[^<\]]++|(?!<!\[CDATA\[|]]>).)*+]]>)|<!--(?:[^<-]++|(?!<!--|-->).)*+-->"
    rf"|<(?!/?(?i:{HTML_TAGS})[\s/>])(?P<end>/?)(?P<name>{_NAME})"
    rf"(?P<attributes>(?:\s*+{_NAME}\s*+=\s*+{_VALUE}){{0,100}}+)\s*+(?P<empty>/?)>",
    re.S,
)
_CLOSED = re.compile(rf"</({_NAME})")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNESCAPED = re.compile(r'&(?!(?:amp|lt|gt|quot|apos);)|[<>"]')
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ENTRIES = {"item", "entry", "url", "sitemap"}


class _Writer:
    """Pairs the tags. One left open ends before its first child, unless it is one of the `containers`."""

    def __init__(self, containers: set[str]) -> None:
        self.parts: list[str] = []
        self._containers = containers
        self._stack: list[str] = []
        self._first_child: dict[int, int] = {}  # By its parent's depth, its place in `parts`.
        self._open: Counter[str] = Counter()

    def start(self, name: str, attributes: str, empty: str) -> None:
        self._first_child.setdefault(len(self._stack), len(self.parts))
        self.parts.append(f"<{name}{attributes}{empty}>")
        if not empty:
            self._stack.append(name)
            self._open[name.lower()] += 1

    def end(self, wanted: str) -> None:
        key = None
        while key != wanted and self._open[wanted]:
            child = self._first_child.pop(len(self._stack), None)
            name = self._stack.pop()
            self._open[key := name.lower()] -= 1
            if child is None or key == wanted or key.rpartition(":")[2] in self._containers:
                self.parts.append(f"</{name}>")
            else:
                self.parts[child] = f"</{name}>{self.parts[child]}"


def repair(text: str, tags: tuple[str, ...]) -> str:
    """`text` starts at its root, and `tags` are the elements that the caller reads."""
    text = _FORBIDDEN.sub(lambda match: " " if match[0].isspace() else "", text)
    opening = _MARKUP.match(text)
    if opening is None or opening["name"] is None:
        raise SourceError("Its XML is broken beyond repair: the first tag cannot be read.")
    root, entries = opening["name"].lower(), _ENTRIES.intersection(tags)
    known = {name.lower() for name in set(_CLOSED.findall(text))}
    if root not in known:
        text = _whole_entries(text, entries)
    known.update([root, "title", *tags])
    writer, position = _Writer({"news", *tags}), 0
    for match in _MARKUP.finditer(text):
        if match.start() > position:
            writer.parts.append(_escaped(text[position : match.start()]))
        position, name = match.end(), match["name"]
        if name is None:
            writer.parts.append(match["section"] or "")
        elif (key := name.lower()) == root and match.start():
            continue  # The root ends last, whatever was printed after it.
        elif match["end"]:
            writer.end(key)
        elif key in known or match["attributes"] or match["empty"]:
            if key in entries:
                writer.end(key)
            writer.start(name, _quoted(match["attributes"]), match["empty"])
        else:  # Such as the ticker in "Zorvex <ZVX>".
            writer.parts.append(_escaped(match[0]))
    writer.end(root)
    return "".join(writer.parts)


def _whole_entries(text: str, entries: set[str]) -> str:
    """The last entry of a document that was cut short may end in mid-word."""
    ends = [text.rfind(end) + len(end) for name in entries if (end := f"</{name}>") in text]
    if not ends:
        raise SourceError("It breaks off before its first item.")
    return text[: max(ends)]


def _escaped(text: str) -> str:
    return _UNESCAPED.sub(lambda match: _ESCAPES[match[0]], text)


def _quoted(attributes: str) -> str:
    if not attributes:
        return ""
    values = dict(reversed(_ATTRIBUTE.findall(attributes + ">")))
    bare = {name: value[1:-1] if value[0] in "\"'" else value for name, value in values.items()}
    return "".join(f' {name}="{_escaped(value)}"' for name, value in bare.items())
