"""Records as rows for Scrapy's feed exports."""

import re
from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter

from newsvane_spiders.parsers.document import Record, every_field

# A Dutch or French Excel starts a new cell at each semicolon.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?="*[-=+@\t\r＝＋－＠])')


def as_row(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = msgspec.to_builtins(every_field(record))
    return row


class TextCsvExporter(CsvItemExporter):
    """A spreadsheet would run a cell such as "=cmd|..." as a formula, so it gets an apostrophe in front."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell
