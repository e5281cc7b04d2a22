"""Files of rows, read all or nothing."""

from newsvane.errors import NewsvaneError
from newsvane.tables import read_inputs


def read_records(source, reading=None):
    for batch in read_inputs(source, reading):
        for each in batch:
            if each.record is None:
                raise NewsvaneError(each.problem)
            yield each.record
