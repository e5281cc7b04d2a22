"""An xlsx workbook."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook

from newsvane.errors import NewsvaneError
from newsvane.tables.columns import HEADER_WITHIN, Columns, Header, Row

log = logging.getLogger(__name__)
MAX_UNPACKED = 2**30
_BATCH = 2048


def workbook_rows(stream: IO[bytes], columns: Columns) -> Iterator[list[Row]]:
    """The rows of the first visible sheet that has the header."""
    try:
        if sum(member.file_size for member in ZipFile(stream).infolist()) > MAX_UNPACKED:
            raise NewsvaneError("the workbook unpacks to more than 1 GB. Save it as CSV UTF-8.")
        with warnings.catch_warnings(action="ignore"):  # About styles and other parts that are not read.
            book = load_workbook(stream, read_only=True, data_only=True)
        yield from _rows([sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], columns)
    except NewsvaneError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise NewsvaneError(
            f"not a readable xlsx workbook ({error}). Save it as xlsx or CSV UTF-8."
        ) from None


def _rows(sheets: list[Any], columns: Columns) -> Iterator[list[Row]]:
    tables = []
    first: Sequence[object] = ()
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        lines = enumerate(sheet.iter_rows(values_only=True), 1)
        head = list(islice(lines, HEADER_WITHIN))
        first = first or next((cells for _, cells in head if any(cells)), ())
        number, cells = max(head, key=lambda line: columns.weight(line[1]), default=(0, ()))
        if columns.weight(cells)[0]:
            tables.append((sheet.title, Header(cells, columns), chain(head[number:], lines)))
    if not tables:
        raise columns.no_header(first)
    title, header, below = tables[0]
    if len(tables) > 1:
        log.warning("Reading the sheet %r only, not %s.", title, ", ".join(repr(t[0]) for t in tables[1:]))
    while batch := list(islice(below, _BATCH)):
        yield header.rows(batch)
