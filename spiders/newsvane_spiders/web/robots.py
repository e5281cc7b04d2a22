"""One site's robots.txt (RFC 9309)."""

import zlib
from functools import lru_cache

from protego import Protego

AGENT = "newsvane"
MAX_BYTES = 512_000
_MAX_VERDICTS = 256
_MAX_DELAY = 30


@lru_cache(maxsize=8)
def _parsed(packed: bytes) -> Protego:
    return Protego.parse(zlib.decompress(packed).decode("utf-8-sig", "replace"))


class Robots:
    """Parsed rules are large, and each poll asks the same question: it keeps the text and its answers."""

    def __init__(self, body: bytes = b"") -> None:
        self._packed = zlib.compress(body[:MAX_BYTES])
        self._verdicts: dict[str, bool] = {}
        self.delay = min(_parsed(self._packed).crawl_delay(AGENT) or 0, _MAX_DELAY)

    @property
    def sitemaps(self) -> list[str]:
        return list(_parsed(self._packed).sitemaps)

    def allows(self, url: str) -> bool:
        if url not in self._verdicts:
            if len(self._verdicts) >= _MAX_VERDICTS:
                self._verdicts.clear()
            self._verdicts[url] = _parsed(self._packed).can_fetch(url, AGENT)
        return self._verdicts[url]
