"""The one reader of users' files of rows: JSON Lines, CSV, xlsx or plain lines, gzipped or not."""

from newsvane.tables.columns import Columns, Row
from newsvane.tables.files import name_of, read_batches, read_rows
from newsvane.tables.records import Input, Reading, read_inputs

__all__ = [
    "Columns",
    "Input",
    "Reading",
    "Row",
    "name_of",
    "read_batches",
    "read_inputs",
    "read_rows",
]
