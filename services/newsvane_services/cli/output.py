"""Data on standard output: JSON Lines when piped, a table on a terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec

Columns = Sequence[str] | Mapping[str, str | Callable[[Any], object]]
"""Fields such as "title" or "company.name"; or headings, each with a field or a function of the record.

A heading such as "company:20" keeps at least that much room, for the rows of later batches.
"""

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_encode_lines = msgspec.json.Encoder().encode_lines
_NARROWEST = 8


def printable(text: str) -> str:
    """Outside text that can neither move a terminal's cursor nor change its colours."""
    return _CONTROLS.sub(" ", text)


def tell(message: str) -> None:
    """Progress or a warning, on standard error."""
    print(printable(message), file=sys.stderr)


def print_records(records: Iterable[Any], columns: Columns) -> None:
    """Prints Structs, dataclasses or dicts. `columns` chooses what a table shows; JSON has every field."""
    printer = Printer(columns)
    records = iter(records)
    while batch := list(islice(records, 4096)):
        printer.print(batch)


class Printer:
    """Prints batch after batch at once, under one header."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns if isinstance(columns, Mapping) else {c.split(".")[0]: c for c in columns}
        self._widths: list[int] = []

    def print(self, records: Sequence[Any]) -> None:
        try:
            if not sys.stdout.isatty():
                sys.stdout.flush()
                sys.stdout.buffer.write(_encode_lines(records))
                sys.stdout.buffer.flush()
            elif records:
                self._print_table(records)
        except BrokenPipeError:  # `| head` has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(0) from None

    def _print_table(self, records: Sequence[Any]) -> None:
        from rich.cells import cell_len
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        console = Console()
        rows = [[_cell(_value(record, column)) for column in self._columns.values()] for record in records]
        table = Table(box=None, pad_edge=False, show_header=not self._widths)
        headings = [heading.partition(":") for heading in self._columns]
        if not self._widths:
            needed = [
                max(len(heading), int(least or 0), *(cell_len(row[at]) for row in rows))
                for at, (heading, _, least) in enumerate(headings)
            ]
            self._widths = _fit(needed, console.width - 2 * (len(needed) - 1))
        for (heading, _, _), width in zip(headings, self._widths, strict=True):
            table.add_column(heading, width=width, overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))
        console.print(table)


def _fit(needed: list[int], room: int) -> list[int]:
    """Narrows the widest columns to fit, or gives the last one what is left, as later rows may need it."""
    widths = [min(max(width, _NARROWEST), room) for width in needed]
    while sum(widths) > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    widths[-1] += max(0, room - sum(widths))
    return widths


def _value(record: Any, column: str | Callable[[Any], object]) -> object:
    if callable(column):
        return column(record)
    for name in column.split("."):
        record = record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)
    return record


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, (list, tuple)):
        return ", ".join(map(_cell, value))
    return printable(str(value))
