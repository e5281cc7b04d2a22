"""Opens a file of rows, and tells its format."""

import gzip
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedReader, BytesIO
from itertools import chain
from pathlib import Path
from typing import cast

from newsvane.errors import NewsvaneError
from newsvane.tables.columns import Columns, Row
from newsvane.tables.delimited import SEPARATORS, delimited_rows, find_heading, split_line
from newsvane.tables.lines import NOT_UTF8, Block, is_filler, read_blocks, unreadable
from newsvane.tables.objects import ARRAY, OBJECT, document_rows, object_rows

Source = Path | str
"""A path, or "-" for standard input."""

_TABLES = (".csv", ".tsv", ".xlsx")
_JSON = (".jsonl", ".ndjson", ".json")


def name_of(source: Source) -> str:
    return "standard input" if str(source) == "-" else str(source)


def read_rows(source: Source, columns: Columns) -> Iterator[Row]:
    """Every row, for a caller that wants all or nothing: a row that cannot be read is an error."""
    for batch in read_batches(source, columns):
        for row in batch:
            if row.problem:
                raise NewsvaneError(f"{name_of(source)}: row {row.number} {row.problem}.")
            yield row


def read_batches(source: Source, columns: Columns) -> Iterator[list[Row]]:
    """The rows, in batches of what has arrived, those with a problem among them."""
    suffix = Path(str(source).lower().removesuffix(".gz")).suffix
    try:
        with ExitStack() as stack:
            piped = str(source) == "-"
            stream = (
                cast(BufferedReader, sys.stdin.buffer) if piped else stack.enter_context(open(source, "rb"))
            )
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(BufferedReader(gzip.GzipFile(fileobj=stream)))
                # Unpacking gives a little at a time, which would make small batches.
                stream.read1 = stream.read  # type: ignore[method-assign]
            yield from filter(None, _stream_rows(stream, suffix, columns))
    except (OSError, EOFError, zlib.error) as error:
        raise NewsvaneError(
            f"Cannot read {name_of(source)}: {getattr(error, 'strerror', 0) or error}."
        ) from None
    except NewsvaneError as error:
        raise NewsvaneError(f"{name_of(source)}: {error}") from None


def _stream_rows(stream: BufferedReader, suffix: str, columns: Columns) -> Iterator[list[Row]]:
    start = stream.peek(4)
    if start.startswith(b"PK\x03\x04"):
        from newsvane.tables.workbook import workbook_rows

        return workbook_rows(stream if stream.seekable() else BytesIO(stream.read()), columns)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise NewsvaneError("an old or password-protected Excel file. Save it as plain xlsx or CSV UTF-8.")
    blocks = read_blocks(stream)
    for first, lines in blocks:
        for skipped, line in enumerate(lines):
            if not is_filler(line):
                return _text_rows(Block(first + skipped, lines[skipped:]), blocks, suffix, columns)
    if suffix in _TABLES:
        raise NewsvaneError("the file is empty.")
    return iter(())


def _text_rows(head: Block, rest: Iterable[Block], suffix: str, columns: Columns) -> Iterator[list[Row]]:
    if unreadable(head.lines[0][:2]):
        raise NewsvaneError(f"the file {NOT_UTF8}.")
    blocks = chain([head], rest)
    opening = next((line for line in head.lines if not line.startswith(("//", "#"))), "")
    if opening and (ARRAY.match(opening) or opening.strip() == "{"):
        return document_rows(blocks, columns)
    if OBJECT.match(opening) or suffix in _JSON:
        return object_rows(blocks, columns)
    heading = find_heading(head.lines, columns)
    # Among plain lines, one that happens to say "Title" is no header.
    if heading and (suffix in _TABLES or heading.position == 0 or heading.weight[0] > 1):
        below = Block(head.first + heading.position + 1, head.lines[heading.position + 1 :])
        return delimited_rows(chain([below], rest), heading, columns)
    cells = max((split_line(head.lines[0], separator) for separator in SEPARATORS), key=len)
    if suffix in _TABLES or len(columns.locate(cells)) > 1:
        raise columns.no_header(cells)
    return _plain_rows(blocks, columns.required[0])


def _plain_rows(blocks: Iterable[Block], field: str) -> Iterator[list[Row]]:
    for first, lines in blocks:
        yield [
            Row(number, {}, NOT_UTF8) if unreadable(line) else Row(number, {field: line.strip()})
            for number, line in enumerate(lines, first)
            if not is_filler(line)
        ]
