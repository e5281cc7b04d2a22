"""Which heading means which field, and how cells become rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from newsvane.errors import NewsvaneError
from newsvane.folding import fold

HEADER_WITHIN = 30
"""How many rows may stand above the header."""

_REMARK = re.compile(r"\(.*?\)")


class Row(Struct, gc=False):
    """`number` is the line or spreadsheet row. `values` holds the known fields that are not empty.

    A row that cannot be read has a `problem` instead, and the rows after it are read as usual.
    """

    number: int
    values: dict[str, Any]
    problem: str | None = None


class Columns:
    """The fields to read, each with its other headings, best first.

    A table must have one of the `required` fields, and a plain line is the first of them. A `repeated`
    field may have several columns ("alias 1", "alias 2"), whose cells are joined by semicolons.
    """

    def __init__(
        self, fields: Mapping[str, Sequence[str]], required: Sequence[str], repeated: Sequence[str] = ()
    ) -> None:
        self.required = required
        self._repeated = repeated
        self._headings = {
            _plain(heading): (field, rank)
            for field, others in fields.items()
            for rank, heading in enumerate((field, *others))
        }
        self.of_keys = lru_cache(maxsize=256)(self._of_keys)

    def _of_keys(self, keys: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(keys[at], field) for at, field in self.locate(keys)]

    def locate(self, headings: Sequence[object]) -> list[tuple[int, str]]:
        """The position and the field of each heading that is to be read."""
        known = [(*meant, at) for at, heading in enumerate(headings) if (meant := self._meaning(heading))]
        places: dict[str, list[int]] = {}
        for field, _, at in sorted(known):
            if field not in places or field in self._repeated:
                places.setdefault(field, []).append(at)
        return sorted((at, field) for field, positions in places.items() for at in positions)

    def weight(self, cells: Sequence[object]) -> tuple[int, int]:
        """How much these cells look like the header: (known fields, filled cells), or zeros."""
        fields = {field for _, field in self.locate(cells)}
        if fields.isdisjoint(self.required):
            return 0, 0
        return len(fields), sum(map(bool, cells))

    def no_header(self, first: Iterable[object]) -> NewsvaneError:
        wanted = " or ".join(f'"{field}"' for field in self.required)
        found = ", ".join(repr(str(cell)[:30]) for cell in list(filter(None, first))[:8])
        return NewsvaneError(
            f"no column is headed {wanted}. The first row has {found or 'nothing'}. "
            "Rename the column, or add a header row."
        )

    def _meaning(self, heading: object) -> tuple[str, int] | None:
        if not isinstance(heading, str) or len(heading) > 80:
            return None
        plain = _plain(heading)
        numbered = self._headings.get(plain.rstrip("0123456789"))
        return numbered if numbered and numbered[0] in self._repeated else self._headings.get(plain)


def _plain(heading: str) -> str:
    return fold(_REMARK.sub("", heading)).replace(" ", "")


class Header:
    """Turns the cells below a header into rows."""

    def __init__(self, cells: Sequence[Any], columns: Columns) -> None:
        self._cells = cells
        self._places = columns.locate(cells)

    def rows(self, lines: Iterable[tuple[int, Sequence[Any]]]) -> list[Row]:
        """Leaves out empty rows, and the header where joined files repeat it."""
        rows = []
        for number, cells in lines:
            values: dict[str, Any] = {}
            width = len(cells)
            for at, field in self._places:
                if at < width:
                    value = cells[at]
                    if type(value) is str:
                        value = value.strip()
                    if value is not None and value != "":
                        values[field] = f"{values[field]};{value}" if field in values else value
            if (values and cells != self._cells) or (not values and any(map(_filled, cells))):
                rows.append(Row(number, values))
        return rows


def _filled(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())
