"""Tells what a body is from the body itself, since servers' content types are often wrong."""

import gzip
import zlib
from collections import defaultdict
from datetime import datetime
from io import BytesIO

from newsvane.identity import digest, record_id
from newsvane.records import Headline
from newsvane_spiders.errors import RefusedError, SourceError, too_large
from newsvane_spiders.parsers.document import Document, Origin, Record
from newsvane_spiders.parsers.feeds import parse_feed, parse_json_feed
from newsvane_spiders.parsers.markup import find_root
from newsvane_spiders.parsers.pages import parse_page
from newsvane_spiders.parsers.sitemaps import parse_index, parse_sitemap
from newsvane_spiders.parsers.text import decode

_XML_PARSERS = {
    "rss": parse_feed,
    "feed": parse_feed,
    "rdf": parse_feed,
    "urlset": parse_sitemap,
    "sitemapindex": parse_index,
}
# Memory follows the number of tags. A sitemap is streamed, and the rest is held as a tree.
_MAX_TAGS = {"urlset": 5_000_000}
_MAX_TREE_TAGS = 1_000_000


def parse(body: bytes, origin: Origin, max_bytes: int, content_type: str | None = None) -> Document:
    """The body's records, each with its id, and the pages that it leads to."""
    if body.startswith(b"\x1f\x8b"):
        body = _gunzip(body, max_bytes)
    if len(body) > max_bytes:
        raise too_large(max_bytes)
    text = decode(body, content_type).lstrip()
    if not text:
        raise SourceError("It is empty.")
    root, start = find_root(text)
    limit = _MAX_TAGS.get(root, _MAX_TREE_TAGS)
    if body.count(b"<") > limit or (root == "html" and body.count(b"{") + body.count(b"[") > limit):
        raise RefusedError(f"It has more than {limit:,} tags or objects.")
    if text[0] in "{[":
        document = parse_json_feed(text, origin)
    elif root == "opml":
        raise SourceError("It is a list of sources (OPML), not a source. Name it in crawl.source_list.")
    elif root == "html":
        document = parse_page(text, origin)
    else:
        document = _XML_PARSERS[root](text[start:], origin)
    document.records = _identified(document.records)
    return document


def _gunzip(body: bytes, max_bytes: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=BytesIO(body)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"Its gzip data is damaged: {error}") from error


def _identified(records: list[Record]) -> list[Record]:
    """Sets the ids, and drops repeats. A link that several headlines share does not tell them apart."""
    sharing: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in records:
        record.id = record_id(record)
        sharing[record.id].setdefault(wording(record), record)
    for shared, group in sharing.items():
        if len(group) > 1:
            for words, record in group.items():
                record.id = digest(shared, words)
    return [record for group in sharing.values() for record in group.values()]


def wording(record: Record) -> str:
    """What, when it changes, makes a record worth scoring again."""
    return record.title if isinstance(record, Headline) else f"{record.rating} {record.text}"


def stamp(records: list[Record], now: datetime) -> None:
    """Sets the fetch time, which also stands in for a date in the future."""
    for record in records:
        record.fetched_at = now
        if record.published_at and record.published_at > now:
            record.published_at = now
