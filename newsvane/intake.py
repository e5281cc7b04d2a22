"""Checks an input, and settles its identity and times without looking at the clock."""

from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from newsvane.identity import record_id, rev_origin
from newsvane.records import SCHEMA, Headline, Review

MAX_RECORD = 256 * 1024
"""Bytes."""
MAX_TITLE = 2000
MAX_REVIEW = 50_000
MAX_URL = 4096
MAX_NAME = 512
"""Characters of an id, a source or a subject."""

_CLOCK_SKEW = 300
_PLACEHOLDERS = datetime(1900, 1, 1, tzinfo=UTC)  # Earlier dates, such as Go's zero time, are no dates.

Input = TypeVar("Input", Headline, Review)
Stamp = tuple[str, str, datetime, datetime]
"""An input's id, the origin of its `rev`, and the times that it was published and fetched."""


def decode_input(decoder: msgspec.json.Decoder[Input], value: bytes | None) -> Input | str:
    """The record that these bytes hold, or the reason that they cannot be scored."""
    if not value:
        return "The record is empty"
    if len(value) > MAX_RECORD:
        return f"The record is too large: {len(value):,} bytes, and the limit is {MAX_RECORD:,}"
    try:
        record = decoder.decode(value)
    except msgspec.ValidationError as error:
        return f"Invalid record: {error}"
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return f"Malformed JSON: {error}"
    return problem(record) or record


def problem(record: Headline | Review) -> str | None:
    """Why this input cannot be scored, if it cannot."""
    if isinstance(record, Headline):
        field, text, limit = "title", record.title, MAX_TITLE
    else:
        field, text, limit = "text", record.text, MAX_REVIEW
        if len(record.subject or "") > MAX_NAME:
            return _too_long("subject", MAX_NAME)
    if record.schema != SCHEMA:
        return f"The record has format version {record.schema}, and this newsvane reads version {SCHEMA}"
    if not text or text.isspace():
        return f"The {field} is empty"
    if len(text) > limit:
        return _too_long(field, limit)
    if record.url and len(record.url) > MAX_URL:
        return _too_long("url", MAX_URL)
    if record.id and len(record.id) > MAX_NAME:
        return _too_long("id", MAX_NAME)
    if record.source and len(record.source) > MAX_NAME:
        return _too_long("source", MAX_NAME)
    return None


def _too_long(field: str, limit: int) -> str:
    return f"The {field} is too long: the limit is {limit:,} characters"


def stamp(record: Headline | Review, timestamp_ms: int, offset: int = 0, partition: int = 0) -> Stamp:
    """A time that is missing, or in the future, comes from the Kafka record, so a replay gives the same."""
    fetched, published = record.fetched_at, record.published_at
    if not 0 <= timestamp_ms < 2**47:
        timestamp_ms = 0
    received = timestamp_ms / 1000
    if fetched is not None and fetched.tzinfo is not UTC:
        fetched = _utc(fetched)
    if fetched is None or not 0 <= (seconds := fetched.timestamp()) <= received + 86_400:
        fetched, seconds = datetime.fromtimestamp(received, UTC), received
    if published is not None and published.tzinfo is not UTC:
        published = _utc(published)
    if (
        published is None
        or published < _PLACEHOLDERS
        or (published > fetched and published.timestamp() > max(seconds, received) + _CLOCK_SKEW)
    ):
        published = fetched
    id = record.id or record_id(record)
    return id, rev_origin(int(seconds * 1000 + 0.5), timestamp_ms, offset, partition), published, fetched


def _utc(when: datetime) -> datetime | None:
    try:
        return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except OverflowError:
        return None
