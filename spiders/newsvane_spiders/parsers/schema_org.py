"""The schema.org things on a page, from JSON-LD and microdata, as nested dicts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from newsvane_spiders.parsers.markup import Element
from newsvane_spiders.parsers.text import unescape

Thing = dict[str, Any]

_MAX_DEPTH = 50
_REFERRING = ("itemReviewed", "reviewRating", "author")
_START = re.compile(r"\{|\[(?=\s*\{)")
# A quote that no JSON follows is part of the text: a template pasted the review in as it was typed.
_INNER_QUOTE = r'"(?!\s*+(?:[]}]|/[/*]|[:,]\s*+(?:[]["{}/\d-]|true|false|null)))'
_STRING_OR_NOISE = re.compile(
    rf'"((?:[^"\\]++|\\.|{_INNER_QUOTE})*+)"?|/\*.*?(?:\*/|\Z)|//[^\n]*|,(?=\s*+[]}}])', re.S
)
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\|(")')
_DECODER = json.JSONDecoder(strict=False)  # Sites paste a review's line breaks straight into the JSON.
_BLOCKS = {"br", "p", "div", "li", "h1", "h2", "h3", "h4"}


def things_on(page: Element) -> Iterator[tuple[Thing, Thing | None]]:
    """Every thing with the one that holds it, in the page's order. A reference by `@id` is resolved."""
    roots: list[Any] = []
    for script in page.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            roots += _json_values(script.text or "")
    _microdata(page, None, roots, 0)
    found = list(_walk(roots, None, 0))
    named = {key: thing for thing, _ in found if len(thing) > 1 and (key := _id(thing))}
    holders = {key: holder for thing, holder in found if holder and len(thing) == 1 and (key := _id(thing))}
    for thing, holder in found:
        resolved = {
            name: named.get(_id(value), value)
            for name in _REFERRING
            if isinstance(value := first(thing.get(name)), dict) and "name" not in value
        }
        yield thing | resolved, holder or holders.get(_id(thing))


def types_of(thing: Thing) -> set[str]:
    types = thing.get("@type")
    return {
        re.split("[/:#]", str(name))[-1].lower() for name in (types if isinstance(types, list) else [types])
    }


def first(value: Any) -> Any:
    """A property may hold one value or a list."""
    return (value[0] if value else None) if isinstance(value, list) else value


def literal(thing: Any, *names: str, limit: int = 200) -> str | None:
    """The first of these properties that has a text or a number. A thing's text is its name."""
    thing = first(thing)
    for name in names if isinstance(thing, dict) else ():
        value = first(thing.get(name))
        if isinstance(value, dict):
            value = first(value.get("@value", value.get("name")))
        if isinstance(value, str | int | float) and (text := str(value)[:limit].strip()):
            return text
    return None


def visible_text(element: Element) -> str:
    """An element's text, with a space where a browser starts a new line."""
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and child.tag not in ("script", "style"):
            gap = " " if child.tag in _BLOCKS else ""
            parts += [gap, visible_text(child), gap]
        parts.append(child.tail or "")
    return "".join(parts)


def _id(thing: Thing) -> str:
    return key if isinstance(key := thing.get("@id"), str) else ""


def _json_values(script: str) -> list[Any]:
    """What a script holds, between CDATA marks, comments and stray semicolons or commas."""
    if '"' not in script:  # A template escaped all of it.
        script = unescape(script)
    script = _STRING_OR_NOISE.sub(_mended, script)
    values, position = [], 0
    while start := _START.search(script, position):
        try:
            value, position = _DECODER.raw_decode(script, start.start())
        except (ValueError, RecursionError):
            break
        values.append(value)
    return values


def _mended(match: re.Match[str]) -> str:
    """A string, less its stray backslashes and with its quotes escaped. Noise gives nothing."""
    if match[1] is None:
        return ""
    return '"' + _ESCAPE.sub(lambda found: '\\"' if found[2] else found[1] or "", match[1]) + '"'


def _microdata(parent: Element, scope: Thing | None, roots: list[Any], depth: int) -> None:
    for element in parent.iterchildren("*"):
        names = element.get("itemprop", "").split() if scope is not None else []
        inner = scope
        value: Any = None
        if element.get("itemscope") is not None:
            value = inner = {"@type": element.get("itemtype", "").split()}
            if not names:
                roots.append(value)
        elif names and depth < _MAX_DEPTH:
            value = element.get("content") or element.get("datetime") or element.get("value")
            value = (value or visible_text(element)).strip()
        if scope is not None and value is not None:
            for name in dict.fromkeys(names[:4]):
                scope.setdefault(name.lstrip("@"), []).append(value)
                value = {} if isinstance(value, dict) else value  # Under two names, it would be walked twice.
        _microdata(element, inner, roots, depth + bool(names))


def _walk(value: Any, holder: Thing | None, depth: int) -> Iterator[tuple[Thing, Thing | None]]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for member in value:
            yield from _walk(member, holder, depth + 1)
    elif isinstance(value, dict):
        yield value, holder
        for name, member in value.items():
            if name in ("review", "reviews"):
                for review in member if isinstance(member, list) else [member]:
                    if isinstance(review, dict) and set(review) != {"@id"} and not review.get("@type"):
                        review["@type"] = "Review"
                yield from _walk(member, value, depth + 1)
            elif isinstance(member, list | dict):
                yield from _walk(member, None, depth + 1)
