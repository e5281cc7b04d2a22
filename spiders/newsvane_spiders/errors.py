"""Why a source gave nothing."""

from newsvane.errors import NewsvaneError


class SourceError(NewsvaneError):
    """One source's failure, in plain words. It stops no other source."""


class RefusedError(SourceError):
    """A guard stopped the download: the address, the scheme or the size."""


def too_large(limit: int) -> RefusedError:
    return RefusedError(f"It is larger than the limit of {limit:,} bytes (crawl.max_bytes).")
