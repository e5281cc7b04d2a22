"""Search feeds for the watched companies. They tell the engine whom the user watches."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlencode

from newsvane.config.entries import Company
from newsvane.settings.sources import CrawlSettings, Source
from newsvane.watchlist.names import short_name

_COUNTRIES = {"nl": "NL", "fr": "FR", "en": "US"}


def search_sources(companies: Iterable[Company], crawl: CrawlSettings) -> Iterator[Source]:
    for company in companies:
        spellings = (short_name(company.name), *company.aliases)
        names = {name.casefold(): " ".join(name.replace('"', " ").split()) for name in spellings}.values()
        for lang in crawl.search_languages:
            country = _COUNTRIES[lang]
            if "bing" in crawl.search:
                for name in names:  # Bing's feeds do not understand OR.
                    query = urlencode({"q": f'"{name}"', "format": "rss", "mkt": f"{lang}-{country}"})
                    url = f"https://www.bing.com/news/search?{query}"
                    yield Source(url=url, name=f"Bing News ({lang}): {name}", kind="news")
            if "google" in crawl.search:
                any_name = " OR ".join(f'"{name}"' for name in names)
                query = urlencode({"q": any_name, "hl": lang, "gl": country, "ceid": f"{country}:{lang}"})
                url = f"https://news.google.com/rss/search?{query}"
                yield Source(url=url, name=f"Google News ({lang}): {company.name}", kind="news")
