"""Rows as headlines and reviews."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, Literal

import msgspec
from msgspec import Struct

from newsvane import intake
from newsvane.records import Headline, Review
from newsvane.tables.cells import (
    OUT_OF,
    DateOrder,
    Span,
    Times,
    is_nothing,
    list_of,
    number_of,
    read_cell,
    spans_of,
    text_of,
    truth_of,
)
from newsvane.tables.columns import Columns, Row
from newsvane.tables.files import Source, read_batches

Kind = Literal["headlines", "reviews"]

UNTITLED = "has no title or text"
TEXT_FIELDS = {
    "title": ("headline", "titel", "kop", "titre", "headlines", "titles"),
    "text": ("tekst", "texte", "review", "review text", "recensie", "avis", "commentaire"),
}
_COLUMNS = Columns(
    {
        **TEXT_FIELDS,
        "id": (),
        "url": ("link", "lien"),
        "source": ("publisher", "outlet", "bron"),
        "lang": ("language", "taal", "langue"),
        "published_at": (
            *("published", "publication date", "date published", "pubdate", "publicatiedatum"),
            *("gepubliceerd", "date de publication", "datetime", "timestamp", "date", "datum"),
        ),
        "fetched_at": (),
        "keywords": ("trefwoorden", "mots clés"),
        "genres": (),
        "backfill": (),
        "schema": (),
        "entities": (),
        "rating": ("stars", "sterren", "étoiles"),
        "rating_min": (),
        "rating_max": (),
        "subject": (),
    },
    required=("title", "text"),
)
_SUMS = frozenset({"total", "totaal", "average", "gemiddelde", "moyenne"})


@dataclass(frozen=True)
class Reading:
    """What a file may leave open. Without a `kind`, the rows are reviews if the file has ratings."""

    kind: Kind | None = None
    zone: tzinfo = UTC
    dates: DateOrder | None = None


class Input(Struct, gc=False):
    """One row: its `record` and the `entities` that it brought, or else its `problem`."""

    number: int
    record: Headline | Review | None
    entities: list[Span] | None = None
    problem: str | None = None


def read_inputs(source: Source, reading: Reading | None = None) -> Iterator[list[Input]]:
    """One input for each row, in batches of what has arrived. All the records are of one kind."""
    reading = reading or Reading()
    kind = reading.kind
    times = Times(reading.zone, reading.dates)
    for rows in read_batches(source, _COLUMNS):
        kind = kind or ("reviews" if any("rating" in row.values for row in rows) else "headlines")
        times.learn(row.values.get("published_at") for row in rows)
        convert = _Converter(kind, times)
        yield [convert(row) for row in rows]


class _Converter:
    def __init__(self, kind: Kind, times: Times) -> None:
        self._readers: dict[str, Callable[[Any], Any]] = {
            **dict.fromkeys(("id", "url", "source", "lang"), text_of),
            "published_at": times,
            "fetched_at": times,
            "backfill": truth_of,
            "schema": lambda cell: int(number_of(cell)),
        }
        self._record: type[Headline | Review]
        if kind == "reviews":
            self._record, self._text, self._other = Review, "text", "title"
            self._readers |= dict.fromkeys(("rating", "rating_min", "rating_max"), number_of)
            self._readers["subject"] = text_of
        else:
            self._record, self._text, self._other = Headline, "title", "text"
            self._readers |= dict.fromkeys(("keywords", "genres"), lambda cell: tuple(list_of(cell)))

    def __call__(self, row: Row) -> Input:
        try:
            return self._input(row)
        except ValueError as error:
            return Input(row.number, None, problem=f"row {row.number} {error}.")

    def _input(self, row: Row) -> Input:
        values = row.values
        text = values.get(self._text) or values.get(self._other)
        if text is None:
            raise ValueError(row.problem or UNTITLED)
        values[self._text] = text = text if type(text) is str else read_cell(self._text, text, text_of)
        if "rating" in values and text.lower() in _SUMS and values.keys() <= {"rating", *TEXT_FIELDS}:
            raise ValueError(f"looks like a row of totals ({text!r}), and not like a review")
        record = self._as_produced(values) or self._as_typed(values)
        if problem := intake.problem(record):
            raise ValueError(f"is refused: {problem.rstrip('.')}")
        entities = values.get("entities")
        return Input(row.number, record, None if entities is None else spans_of(entities, len(text)))

    def _as_produced(self, values: dict[str, Any]) -> Headline | Review | None:
        """A row that is already in the topic's format, at a third of the cost."""
        try:
            record = msgspec.convert(values, self._record)
        except msgspec.ValidationError:
            return None
        published, fetched = record.published_at, record.fetched_at
        return None if (published and not published.tzinfo) or (fetched and not fetched.tzinfo) else record

    def _as_typed(self, values: dict[str, Any]) -> Headline | Review:
        if isinstance(values.get("rating"), str) and (parts := OUT_OF.fullmatch(values["rating"])):
            values["rating"], values["rating_max"] = parts.groups()
        fields = {self._text: values[self._text]}
        for field, cell in values.items():
            reader = self._readers.get(field)
            if reader is text_of and type(cell) is str:
                fields[field] = cell
            elif reader and not is_nothing(cell):
                fields[field] = read_cell(field, cell, reader)
        return self._record(**fields)
