"""CSV with any of the usual separators."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from newsvane.tables.columns import HEADER_WITHIN, Columns, Header, Row
from newsvane.tables.lines import NOT_UTF8, Block, is_filler, unreadable

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # Under a header of one column, a comma is text.


class Heading(NamedTuple):
    weight: tuple[int, int]
    position: int
    separator: str
    cells: list[str]


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])


def find_heading(lines: list[str], columns: Columns) -> Heading | None:
    """The first of the opening lines that looks most like a header."""
    candidates = [
        Heading(columns.weight(cells), position, separator if len(cells) > 1 else _NO_SEPARATOR, cells)
        for position, line in enumerate(lines[:HEADER_WITHIN])
        for separator in SEPARATORS
        for cells in [split_line(line, separator)]
    ]
    best = max(candidates, key=lambda each: (each.weight, -each.position, len(each.cells)))
    return best if best.weight[0] else None


def delimited_rows(blocks: Iterable[Block], heading: Heading, columns: Columns) -> Iterator[list[Row]]:
    """The rows of the blocks below the header."""
    header = Header(heading.cells, columns)
    width = len(heading.cells)
    for lines, rows in _split(blocks, heading.separator):
        fitting = []
        for number, cells in lines:
            if len(cells) > width and "".join(cells[width:]).strip():
                problem = f"has {len(cells)} cells under a header of {width}. Put text with "
                rows.append(Row(number, {}, problem + f"{heading.separator!r} in double quotes"))
            elif unreadable("".join(cells)):
                rows.append(Row(number, {}, NOT_UTF8))
            elif len(cells) != 1 or not is_filler(cells[0]):
                fitting.append((number, cells))
        good = header.rows(fitting)
        yield sorted(rows + good, key=lambda row: row.number) if rows else good


def _split(
    blocks: Iterable[Block], separator: str
) -> Iterator[tuple[list[tuple[int, list[str]]], list[Row]]]:
    """Each block's cells and broken rows. A stray quote spoils its own line, and swallows no other."""
    pending: list[str] = []
    first = 0
    for block in chain(blocks, [None]):
        if block:
            first, pending = block.first - len(pending), pending + block.lines
        split, broken, done = [], [], 0
        while done < len(pending):
            start = done
            lines = map(pending.__getitem__, range(start, len(pending)))
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    split.append((first + done, cells))
                    done = start + reader.line_num
            except csv.Error as error:
                if block and "end of data" in str(error):  # A cell that goes on in the next block.
                    break
                cells = pending[done].split(separator)
                if any(cell.count('"') % 2 for cell in cells):
                    broken.append(Row(first + done, {}, "has a double quote that is not closed"))
                else:  # Typed by hand: "Enough" says chief.
                    split.append((first + done, cells))
                done += 1
        first, pending = first + done, pending[done:]
        yield split, broken
