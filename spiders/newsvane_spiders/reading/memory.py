"""What the crawler remembers of a page, and the decisions that rest on it."""

import re
from datetime import datetime
from hashlib import blake2b, sha256

from msgspec import Struct

from newsvane.dates import parse_date
from newsvane.identity import canonical_url
from newsvane.records import Headline
from newsvane_spiders.parsers.detect import wording
from newsvane_spiders.parsers.document import Kind, Link, Record
from newsvane_spiders.web.addresses import Reach

_FIRST_ITEM = re.compile(rb"<(?:item|entry)[\s>]")
_PRINT_BYTES = 8
_MAX_NOT_MODIFIED = 4


class Memory(Struct, kw_only=True, omit_defaults=True):
    """A stored format. `prints` holds a fingerprint of each record, and `checked` is a Unix time."""

    kind: Kind
    body: bytes
    checked: float
    reach: Reach
    prints: bytes = b""
    links: tuple[Link, ...] = ()
    problem: str | None = None
    changed_at: datetime | None = None
    etag: str | None = None
    modified: str | None = None
    not_modified: int = 0
    stuck: bool = False

    @property
    def items(self) -> int:
        return len(self.prints) // _PRINT_BYTES


def conditions(memory: Memory | None, now: datetime) -> dict[str, str]:
    """The headers of a conditional request. Some servers say 304 for ever, so every fifth has none."""
    if memory is None:
        return {}
    if memory.stuck or memory.not_modified >= _MAX_NOT_MODIFIED:
        return {"Cache-Control": "no-cache"}
    headers = {"If-None-Match": memory.etag} if memory.etag else {}
    if memory.modified and (parse_date(memory.modified) or now) <= now:
        headers["If-Modified-Since"] = memory.modified
    return headers


def body_digest(body: bytes, kind: Kind) -> bytes:
    """A feed counts from its first item: above that, many print the time of each request."""
    first = _FIRST_ITEM.search(body) if kind == "feed" and b"{" not in body[:8] else None
    return sha256(memoryview(body)[first.start() if first else 0 :]).digest()


def fingerprint(record: Record) -> bytes:
    # Not by a headline's id, which changes when another headline comes to share its link.
    place = canonical_url(record.url) if isinstance(record, Headline) else None
    return blake2b(f"{place or record.id} {wording(record)}".encode(), digest_size=_PRINT_BYTES).digest()


def compare(records: list[Record], memory: Memory | None) -> tuple[list[Record], bytes]:
    """The records that the page did not hold last time, and the fingerprints of all."""
    old = memory.prints if memory else b""
    known = {old[start : start + _PRINT_BYTES] for start in range(0, len(old), _PRINT_BYTES)}
    prints = [fingerprint(record) for record in records]
    new = [record for record, mark in zip(records, prints, strict=True) if mark not in known]
    return new, b"".join(prints)
