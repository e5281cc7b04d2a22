"""How long until a source is polled again."""

from newsvane.settings.sources import CrawlSettings

_SLOWER = 1.2
_FASTER = 3
_FAILING_CEILING = 4


def next_interval(interval: float, new_items: int, crawl: CrawlSettings) -> float:
    """News brings the next poll closer at once, and silence pushes it away slowly."""
    wanted = interval / _FASTER if new_items else interval * _SLOWER
    return min(max(wanted, crawl.min_interval), crawl.max_interval)


def retry_interval(failures: int, crawl: CrawlSettings) -> float:
    return min(crawl.min_interval * 2.0 ** min(failures - 1, 30), crawl.max_interval * _FAILING_CEILING)
