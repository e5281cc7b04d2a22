"""Finds the feeds and news sitemaps of a site whose page does not link to them."""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse
from newsvane_spiders.parsers.document import Link, Origin
from newsvane_spiders.parsers.links import web_link
from newsvane_spiders.web.client import Answer, Web

_FRONT_PAGE = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index\.\w{3,4})?)?(?<!xml|rss)", re.I)
_NEWS = re.compile(r"news|nieuws|actu", re.I)
_USUAL_PLACES = (
    "/feed",
    "/rss",
    "/rss.xml",
    "/feed.xml",
    "/sitemap-news.xml",
    "/news-sitemap.xml",
    "/sitemap.xml",
)


def is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and _FRONT_PAGE.fullmatch(parts.path) is not None


def is_news(link: Link) -> bool:
    return _NEWS.search(link.url.split("/", 3)[-1]) is not None


async def listed_sitemaps(web: Web, page: Answer) -> list[Link]:
    """Those in robots.txt: only the ones named for news, if there are such."""
    listed = await web.sitemaps(page.url, page.reach)
    links = [Link(url) for text in listed if (url := web_link(text, page.url))]
    return list(filter(is_news, links)) or links


async def usual_feed(web: Web, page: Answer, origin: Origin) -> list[Link]:
    for place in _USUAL_PLACES:
        with suppress(SourceError):
            url = urljoin(page.url, place)
            answer = await web.get(url, page.reach, {})
            document = parse(answer.body or b"", origin, web.max_bytes)
            if document.kind in ("feed", "sitemap", "index") and not document.problem:
                return [Link(url)]
    return []
