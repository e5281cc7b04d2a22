"""Source lists: OPML as feed readers export it, or a table."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from newsvane.errors import NewsvaneError
from newsvane.settings.sources import Source, language_tag
from newsvane.tables import Columns, read_rows
from newsvane.tables.cells import is_nothing, number_of, text_of
from newsvane_spiders.parsers.markup import Element, find_root, read_xml
from newsvane_spiders.parsers.text import clean, decode, unescape

log = logging.getLogger(__name__)
_MAX_BYTES = 20 * 2**20
_NUMBERS = ("rating_min", "rating_max", "max_pages")
_LABELS = ("name", "publisher", "subject")
_COLUMNS = Columns(
    {
        "url": (
            "xmlUrl",
            "feed url",
            "rss url",
            "feed",
            "rss",
            "link",
            "address",
            "adres",
            "adresse",
            "site",
        ),
        "name": ("title", "text", "source", "naam", "nom", "titel", "titre", "bron"),
        "kind": ("type", "soort"),
        "lang": ("language", "taal", "langue"),
        "timezone": ("tz", "zone", "tijdzone", "fuseau", "fuseau horaire"),
        "publisher": ("uitgever", "éditeur"),
        "subject": ("company", "bedrijf", "onderwerp", "entreprise", "sujet"),
        **dict.fromkeys(_NUMBERS, ()),
    },
    required=("url",),
)
_INHERITED = ("lang", "timezone")


def read_list(path: Path) -> list[Source]:
    """A row that is no source is skipped with a warning. A list of only such rows is an error."""
    sources, problems = [], []
    for place, values in _entries(path):
        try:
            sources.append(_source(values))
        except ValueError as error:
            problems.append(f"{path}: {place}: {error}.")
    if problems and not sources:
        raise NewsvaneError(problems[0])
    for problem in problems:
        log.warning("%s It is skipped.", problem)
    return sources


def make_source(**values: Any) -> Source:
    """From options as typed, of which some may be None."""
    try:
        return _source({name: value for name, value in values.items() if value is not None})
    except ValueError as error:
        raise NewsvaneError(f"The {error}.") from None


def _source(values: dict[str, Any]) -> Source:
    fields = {
        name: number_of(value) if name in _NUMBERS else text_of(value)
        for name, value in values.items()
        if not is_nothing(value)
    }
    fields |= {name: clean(str(fields[name]), markup=False) for name in _LABELS if name in fields}
    try:
        return Source.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
        raise ValueError(f"{problem['loc'][0]} {cause.replace('Field required', 'is missing')}") from None


def _entries(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise NewsvaneError(f"{path} is larger than a source list may be: {_MAX_BYTES:,} bytes.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise NewsvaneError(f"Cannot read the source list {path}: {error.strerror}.") from None
    root, start = find_root(text)
    if root == "opml":
        # Unlike a feed, half a list must not pass for the whole: an editor may be saving it.
        if not re.search(r"</opml\s*>", text, re.I):
            raise NewsvaneError(f"{path} breaks off before </opml>.")
        yield from read_xml(text[start:], ("outline",), _outlines)
    elif path.suffix.lower() in (".opml", ".xml"):
        raise NewsvaneError(f"{path} is not OPML: it has no <opml> element.")
    else:
        yield from ((f"row {row.number}", row.values) for row in read_rows(path, _COLUMNS))


def _outlines(elements: Iterator[Element]) -> list[tuple[str, dict[str, Any]]]:
    entries: list[tuple[str, dict[str, Any]]] = []
    for element in elements:
        values = _attributes(element)
        if "url" in values:
            for folder in element.iterancestors():
                about = _attributes(folder)
                values = {name: about[name] for name in _INHERITED if name in about} | values
            entries.append((f"the outline {values.get('name', len(entries) + 1)!r}", values))
    return entries


def _attributes(element: Element) -> dict[str, Any]:
    given = {name.lower(): value.strip() for name, value in element.items() if value.strip()}
    values = {name: given[name] for name in Source.model_fields if name in given}
    if url := given.get("xmlurl") or given.get("url") or (not len(element) and given.get("htmlurl")):
        values["url"] = unescape(url)
    if name := given.get("text") or given.get("title"):
        values["name"] = clean(name)
    if lang := language_tag(given.get("language")):  # Readers write "unknown" here.
        values["lang"] = lang
    if given.get("type", "").lower() in ("review", "reviews"):
        values["kind"] = "reviews"
    return values
