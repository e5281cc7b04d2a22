"""Links as documents give them."""

import re
from urllib.parse import urljoin

from newsvane.identity import unwrap_url
from newsvane.intake import MAX_URL
from newsvane_spiders.parsers.text import unescape

_WEB = re.compile(
    r"https?://(?:[^/?#@]*@)?(?:www\.)?(\[[\da-f:.]+]|[^/?#:\s[\]]{1,253})(?::\d*)?(?![^/?#])", re.I
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def web_link(text: str | None, base: str | None) -> str | None:
    """The absolute address, or None unless that is http(s)."""
    link = _UNPRINTABLE.sub("", unescape(text.strip())) if text else ""
    if not link or len(link) > MAX_URL:
        return None
    if not link.startswith(("https://", "http://")):
        try:
            link = urljoin(base or "https:", link)
        except ValueError:
            return None
    return unwrap_url(link) if _WEB.match(link) else None


def host_name(url: str | None, numeric: bool = False) -> str | None:
    """The host less `www.`. An IP address or `localhost` names nobody, so those count only if `numeric`."""
    match = _WEB.match(url) if url else None
    if match is None:
        return None
    host = match[1].lower()
    return host if numeric or ("." in host and host[-1].isalpha()) else None


def without_login(url: str) -> str:
    """The address less any `user:password@`, fit to log, show and publish."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
