"""JSON Lines, and a JSON array."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from newsvane.errors import NewsvaneError
from newsvane.tables.columns import Columns, Row
from newsvane.tables.lines import MAX_LINE, NOT_UTF8, Block, is_filler

# Exact enough to leave a headline such as "[Video] ..." or "{Update} ..." a plain line.
OBJECT = re.compile(r"""\s*\{\s*(?:["'}]|$)""")
ARRAY = re.compile(r'\s*\[\s*(?:\{|"[^"]*"\s*(?:,|\]\s*$)|\]\s*$|$)')
_decode = msgspec.json.Decoder().decode


def object_rows(blocks: Iterable[Block], columns: Columns) -> Iterator[list[Row]]:
    for first, lines in blocks:
        rows = []
        for number, line in enumerate(lines, first):
            try:
                rows.append(_row(number, _decode(line), columns))
            except UnicodeError:
                rows.append(Row(number, {}, NOT_UTF8))
            except (msgspec.DecodeError, RecursionError) as error:
                if not is_filler(line) and not line.startswith(("//", "#")):
                    rows.append(Row(number, {}, f"is not one JSON object on one line ({error})"))
        yield rows


def document_rows(blocks: Iterable[Block], columns: Columns) -> Iterator[list[Row]]:
    """An array, or one object over several lines. Its rows are numbered from 1."""
    lines: list[str] = []
    size = 0
    for block in blocks:
        lines += (line for line in block.lines if not is_filler(line))
        size += sum(map(len, block.lines))
        if size > MAX_LINE:
            raise NewsvaneError(f"a JSON array may be {MAX_LINE >> 20} MB. Write one object on each line.")
    try:
        document = _decode("".join(lines))
    except (ValueError, RecursionError) as error:
        raise NewsvaneError(f"neither a JSON array nor one object on each line ({error}).") from None
    items = document if isinstance(document, list) else [document]
    yield [_row(number, item, columns) for number, item in enumerate(items, 1)]


def _row(number: int, item: object, columns: Columns) -> Row:
    if type(item) is dict:
        values = {}
        for key, field in columns.of_keys(tuple(item)):
            value = item[key]
            if value is not None and value != "":
                values[field] = value
        return Row(number, values)
    if type(item) is str:
        return Row(number, {columns.required[0]: item})
    return Row(number, {}, "is not a JSON object")
