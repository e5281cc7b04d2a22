"""Decodes the topics that only newsvane should write."""

import logging
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from newsvane.kafka.scan import KafkaRecord
from newsvane.records import Reader

log = logging.getLogger(__name__)
Record = TypeVar("Record")


def read_all(kind: type[Record], records: Iterable[KafkaRecord]) -> list[Record]:
    """Passes over what a stray producer wrote, since that must not stop every alert behind it."""
    read, found = Reader(kind), []
    for record in records:
        try:
            found.append(read(record.value or b""))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            log.error("Skipped offset %d of %s-%d: %s", record.offset, record.topic, record.partition, error)
    return found
