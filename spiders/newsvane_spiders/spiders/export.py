"""Records as rows for Scrapy's feed exports."""

from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter

from newsvane.spreadsheets import inert
from newsvane_spiders.parsers.document import Record, every_field


def as_row(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = msgspec.to_builtins(every_field(record))
    return row


class TextCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return inert(cell) if isinstance(cell, str) else cell
