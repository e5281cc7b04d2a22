"""Which article a record is, and which of its versions is the later one. Both are stored formats."""

import re
from datetime import UTC
from hashlib import blake2b
from urllib.parse import unquote

from newsvane.records import Headline, Review

_URL = re.compile(
    r"\s*https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#]+?)(?::80|:443)?(/[^?#]*)?(?:\?([^#]*))?(#.*)?$", re.I
)
_TRACKING = re.compile(
    r"(?:utm_\w*|at_\w+|ns_\w+|mc_\w+|pk_\w+|mtm_\w+|wt[._]\w+|xtor|xtref|fbclid|gclid|dclid|msclkid|igshid|yclid"
    r"|ocid|oc|cmp|cmpid|ito|smid|smtyp|mod|ref|ref_src|referrer|rss|srnd|_ga|_gl|_hsenc|_hsmi|guccounter|\.tsrc"
    r"|traffic_source|__source|gbraid|wbraid|twclid|ttclid|mkt_tok|ncid|cmp_id|taid|ftag|ftcamp|wtmc|xtcr|xtmc|echobox"
    r"|guce_\w+|hsa_\w+|piwik_\w+|ga_\w+|itm_\w+|sr_share|syn-\w+|partner=rss\w*|(?:source|src|from|origin)=(?:rss|feed)\w*"
    r"|amp|outputtype=amp)(?:=|$)",
    re.I,
)
# Google Alerts and Bing News link to themselves, with the publisher's address as a parameter.
_WRAPPED = re.compile(
    r"https?://(?:www\.|news\.)?(?:google\.[a-z.]{2,6}/(?:news/)?url|bing\.com/news/apiclick\.aspx)"
    r"\?(?:[^&#]*&)*?(?:url|q)=(https?(?::|%3A)[^&#]+)",
    re.I,
)


def digest(*parts: str) -> str:
    """A short stable hash of some texts."""
    return blake2b("\x1f".join(parts).encode(errors="replace"), digest_size=10).hexdigest()


def unwrap_url(url: str) -> str:
    """The publisher's address, where `url` is a search engine's redirect to it."""
    wrapped = _WRAPPED.match(url)
    return unquote(wrapped[1]) if wrapped else url


def canonical_url(url: str | None) -> str | None:
    """The address less what varies between links to one page; None for a site's root, or no web address."""
    match = _URL.match(url.rstrip()) if url else None
    if match is None:
        return None
    if match[3] and "=http" in match[3]:
        match = _URL.match(unwrap_url(match.string)) or match
    host, path, query, fragment = match.groups("")
    path = path.rstrip("/")
    if "%" in path:  # One site's feed writes /é, and its sitemap /%C3%A9.
        path = unquote(path, errors="backslashreplace")
    if query:
        kept = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
        path += "?" + "&".join(kept) if kept else ""
    if fragment.startswith(("#/", "#!")):  # A single-page site's route, not a place on the page.
        path += fragment
    return host.lower() + path if path else None


def headline_id(headline: Headline) -> str:
    if headline.id:
        return headline.id
    if address := canonical_url(headline.url):
        return digest(address)
    return digest(headline.source or "", headline.title, _supplied_date(headline))


def review_id(review: Review) -> str:
    # Reviews share a page, and move to the next as new ones arrive, so the page is no identity.
    if review.id:
        return review.id
    place = review.subject or (canonical_url(review.url) or "").partition("?")[0]
    return digest(review.source or "", place, review.text, _supplied_date(review))


def record_id(record: Headline | Review) -> str:
    return headline_id(record) if isinstance(record, Headline) else review_id(record)


def _supplied_date(record: Headline | Review) -> str:
    when = record.published_at
    if when is None:
        return ""
    return str((when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp())


_ORIGIN_LENGTH = 12 + 12 + 12 + 4
_CONFIG_LENGTH = 8


def rev_origin(fetched_ms: int, timestamp_ms: int, offset: int, partition: int) -> str:
    """The start of a `rev`, which orders the inputs of one article. Fixed widths make it sort as text."""
    return (fetched_ms << 112 | timestamp_ms << 64 | offset << 16 | partition).to_bytes(20).hex()


def rev_scoring(config_offset: int, model: str) -> str:
    """The end of a `rev`, which orders the scorings of one input."""
    return f"{config_offset:0{_CONFIG_LENGTH}x}{model}"


def split_rev(rev: str) -> tuple[str, int]:
    """A `rev`'s origin, and the config offset that it was scored at."""
    return rev[:_ORIGIN_LENGTH], int(rev[_ORIGIN_LENGTH : _ORIGIN_LENGTH + _CONFIG_LENGTH], 16)
