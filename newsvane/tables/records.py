"""Rows as headlines and reviews."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, Literal

import msgspec
from msgspec import Struct

from newsvane import intake
from newsvane.errors import NewsvaneError
from newsvane.records import Headline, Review
from newsvane.tables.cells import DateOrder, Times, is_nothing, list_of, number_of, text_of
from newsvane.tables.columns import Columns, Row
from newsvane.tables.files import Source, name_of, read_batches

Kind = Literal["headlines", "reviews"]
Span = tuple[int, int]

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
            *(
                "published",
                "publication date",
                "date published",
                "pubdate",
                "publicatiedatum",
                "gepubliceerd",
            ),
            *("date de publication", "datetime", "timestamp", "date", "datum"),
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
_OUT_OF = re.compile(r"(.+?)\s*(?:/|out of|van|sur)\s*(\d+)")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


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


def read_records(source: Source, reading: Reading | None = None) -> Iterator[Headline | Review]:
    """Every record, for a caller that wants all or nothing: a bad row is an error."""
    for batch in read_inputs(source, reading):
        for each in batch:
            if each.record is None:
                raise NewsvaneError(f"{name_of(source)}: {each.problem}")
            yield each.record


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
            "backfill": _truth,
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
            raise ValueError(row.problem or "has no title or text")
        if type(text) is not str:
            text = _read(self._text, text, text_of)
        if isinstance(values.get("rating"), str) and (parts := _OUT_OF.fullmatch(values["rating"])):
            values["rating"], values["rating_max"] = parts.groups()
        fields = {self._text: text}
        for field, cell in values.items():
            reader = self._readers.get(field)
            if reader is text_of and type(cell) is str:
                fields[field] = cell
            elif reader and not is_nothing(cell):
                fields[field] = _read(field, cell, reader)
        record = self._record(**fields)
        if problem := intake.problem(record):
            raise ValueError(f"is refused: {problem.rstrip('.')}")
        entities = values.get("entities")
        return Input(row.number, record, None if entities is None else _spans(entities, len(text)))


def _read(field: str, cell: object, reader: Callable[[Any], Any]) -> Any:
    try:
        return reader(cell)
    except ValueError as error:
        raise ValueError(f"has the {field} {str(cell)[:60]!r}, which {error}") from None


def _truth(cell: object) -> bool:
    if (word := str(cell).lower()) not in _TRUTH:
        raise ValueError("is neither true nor false")
    return _TRUTH[word]


class _Entity(Struct, gc=False):
    start: int
    end: int


def _spans(cell: object, length: int) -> list[Span]:
    try:
        entities = msgspec.convert(
            msgspec.json.decode(cell) if isinstance(cell, str) else cell, list[_Entity]
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"has entities that are not a list of start and end ({error})") from None
    for entity in entities:
        if not 0 <= entity.start < entity.end <= length:
            raise ValueError(f"has an entity from {entity.start} to {entity.end} in {length} characters")
    return [(entity.start, entity.end) for entity in entities]
