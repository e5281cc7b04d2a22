"""Scrapy's settings. `configure` adds those that come from newsvane's own."""

from scrapy.settings import BaseSettings

from newsvane import __version__
from newsvane.settings.sources import CrawlSettings

BOT_NAME = "newsvane"
SPIDER_MODULES = ["newsvane_spiders.spiders"]
LOG_LEVEL = "INFO"
TWISTED_REACTOR_ENABLED = False

# Both let whoever reaches their port run code in the crawler.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
MEMUSAGE_ENABLED = False

_HANDLER = "newsvane_spiders.web.handler.GuardedHandler"
DOWNLOAD_HANDLERS = {"http": _HANDLER, "https": _HANDLER} | dict.fromkeys(["data", "file", "ftp", "s3"])
DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": 600,
    "newsvane_spiders.web.manners.Manners": 950,
}
REDIRECT_MAX_TIMES = 10

# Manners limits the requests. Scrapy's limits would let stalled ones block the others.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 100_000
RESPONSE_MAX_ACTIVE_SIZE = 0
DOWNLOAD_WARNSIZE = 0

FEED_EXPORTERS = {"csv": "newsvane_spiders.spiders.export.TextCsvExporter"}
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"  # What -o has always meant, and -O overwrites. Scrapy plans another default.

_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml, */*;q=0.8"


def configure(scrapy: BaseSettings, crawl: CrawlSettings) -> None:
    about = f"news monitor; +{crawl.contact}" if crawl.contact else "self-hosted news monitor"
    values = {
        "DEFAULT_REQUEST_HEADERS": {"User-Agent": f"{BOT_NAME}/{__version__} ({about})", "Accept": _ACCEPT},
        "DOWNLOAD_TIMEOUT": crawl.timeout,
        "DOWNLOAD_MAXSIZE": crawl.max_bytes,
    }
    scrapy.setdict(values, priority="spider")
