"""Records as rows for Scrapy's feed exports."""

from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter

from newsvane_spiders.parsers.document import Record, every_field

_FORMULA_MARKS = tuple("=+-@\t\r＝＋－＠")


def as_row(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = msgspec.to_builtins(every_field(record))
    return row


class TextCsvExporter(CsvItemExporter):
    """A spreadsheet would run a cell such as "=cmd|..." as a formula, so it gets an apostrophe in front."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_MARKS) else cell
