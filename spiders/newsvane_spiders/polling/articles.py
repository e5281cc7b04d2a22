"""Whether a record is news, and which time it keeps."""

from datetime import UTC, datetime
from typing import NamedTuple

from newsvane.identity import digest
from newsvane_spiders.parsers.detect import wording
from newsvane_spiders.parsers.document import Record


class Seen(NamedTuple):
    """An article as last published. With `stand_in`, `published` is when it was first fetched."""

    wording: str
    published: float
    stand_in: bool
    backfill: bool


def admit(record: Record, seen: Seen | None, first_poll: bool) -> Seen | None:
    """None if the record says nothing new. Otherwise settles its time and `backfill`, in place."""
    words = digest(wording(record))
    if seen and seen.wording == words:
        return None
    assert record.fetched_at
    # A date in the future has become the fetch time by now.
    stand_in = record.published_at in (None, record.fetched_at)
    if seen and (stand_in or seen.stand_in):
        record.published_at, stand_in = datetime.fromtimestamp(seen.published, UTC), seen.stand_in
        record.backfill |= seen.backfill
    elif record.published_at is None:
        # On a first poll, nothing tells this morning's undated item from last year's.
        record.published_at = record.fetched_at
        record.backfill |= first_poll
    return Seen(words, record.published_at.timestamp(), stand_in, record.backfill)
