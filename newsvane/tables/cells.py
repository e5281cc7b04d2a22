"""Cells as people and spreadsheets write them. A cell that cannot be read raises ValueError."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal

import msgspec

from newsvane.dates import day_first_of, is_ambiguous, parse_date

DateOrder = Literal["day-first", "month-first"]
Span = tuple[int, int]

_NOTHING = frozenset({"-", "–", "—", "n/a", "n.a.", "n.v.t.", "nvt", "#n/a", "#n/b", "null", "nan"})
OUT_OF = re.compile(r"(.{1,20}?)\s*(?:/|out of|van|sur)\s*(\d+)")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_DAYS = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_cell(field: str, cell: object, reader: Callable[[Any], Any]) -> Any:
    """The error names the field and the cell, as the end of a sentence about the row."""
    try:
        return reader(cell)
    except ValueError as error:
        raise ValueError(f"has the {field} {str(cell)[:60]!r}, which {error}") from None


def is_nothing(cell: object) -> bool:
    """What people and exports put in a cell that has no value."""
    return isinstance(cell, str) and cell.strip().lower() in _NOTHING


def text_of(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, (list, dict)):
        raise ValueError("is not text")
    return str(cell)


def list_of(cell: object) -> list[str]:
    """The items of a JSON list, or of a cell with semicolons, bars or line breaks; else with commas."""
    if isinstance(cell, list):
        items = [text_of(item) for item in cell]
    else:
        text = text_of(cell)
        items = re.split(r"[;|\n]" if re.search(r"[;|\n]", text) else ",", text)
    return [item.strip() for item in items if item.strip() and not is_nothing(item)]


def number_of(cell: object) -> float:
    try:
        number = float(unicodedata.normalize("NFKC", text_of(cell)).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("is not a number")
    return number


def truth_of(cell: object) -> bool:
    if (word := str(cell).lower()) not in _TRUTH:
        raise ValueError("is neither true nor false")
    return _TRUTH[word]


class _Entity(msgspec.Struct, gc=False):
    start: int
    end: int


def spans_of(cell: object, length: int) -> list[Span]:
    """The places of the entities in a text of this length."""
    try:
        listed = msgspec.json.decode(cell) if isinstance(cell, str) else cell
        entities = msgspec.convert(listed, list[_Entity])
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"has entities that are not a list of start and end ({error})") from None
    for entity in entities:
        if not 0 <= entity.start < entity.end <= length:
            raise ValueError(f"has an entity from {entity.start} to {entity.end} in {length} characters")
    return [(entity.start, entity.end) for entity in entities]


class Times:
    """Reads one file's times. Whether 02/03/2024 is in March is learned from the file's other dates."""

    def __init__(self, zone: tzinfo = UTC, order: DateOrder | None = None) -> None:
        self._zone = zone
        self._day_first = None if order is None else order == "day-first"

    def learn(self, cells: Iterable[object]) -> None:
        if self._day_first is None:
            proofs = (day_first_of(cell) for cell in cells if type(cell) is str and cell[4:5] != "-")
            self._day_first = next((proof for proof in proofs if proof is not None), None)

    def __call__(self, cell: object) -> datetime:
        text = cell if type(cell) is str else text_of(cell)
        try:
            when: datetime | None = datetime.fromisoformat(text) if text[4:5] == "-" else self._read(text)
        except ValueError:
            when = self._read(text)
        if when is None or not 1900 <= when.year < 9999:
            raise ValueError("is not a date. Write it as 2024-03-15 or 2024-03-15T09:30:00+01:00")
        return when if when.tzinfo else when.replace(tzinfo=self._zone)

    def _read(self, text: str) -> datetime | None:
        if _DAYS.fullmatch(text):  # A spreadsheet's date, shown as a number.
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number_of(text) * 86_400))
        if self._day_first is None:
            if is_ambiguous(text) and "." not in text[:3]:  # Dates with dots have the day first everywhere.
                raise ValueError(
                    "may have the day or the month first. Say which with --dates, or write 2024-03-15"
                )
        elif day_first_of(text) is (not self._day_first):
            raise ValueError("has the day and the month in another order than the file's other dates")
        return parse_date(text, zone=self._zone, day_first=self._day_first is not False)
