"""An HTML page: it holds reviews, or it points to a site's feeds."""

import re
from urllib.parse import urlsplit

from parsel import Selector

from newsvane_spiders.errors import RefusedError
from newsvane_spiders.parsers.document import Document, Link, Origin
from newsvane_spiders.parsers.links import web_link
from newsvane_spiders.parsers.reviews import next_page, reviews_on

_FEED_TYPE = re.compile(r"application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json)", re.I)
_COMMENTS = re.compile(r"\b(comments|commentaires|reacties)\b", re.I)
_MAX_FEEDS = 3

NOT_A_SOURCE = "It is a web page with no feed, sitemap or reviews: it may be a consent, login or error page."


def parse_page(text: str, origin: Origin) -> Document:
    source = origin.source
    page = Selector(text=text, type="html")
    for_reviews = source.kind == "reviews" or source.selectors is not None or source.subject is not None
    feeds = [] if for_reviews else _feeds(page, origin)
    # A newspaper's front page may mark up a film review, and is still listed for its news.
    front_page = origin.url is not None and urlsplit(origin.url).path in ("", "/")
    if source.kind != "news" and not (feeds and front_page):
        try:
            reviews = reviews_on(page, origin)
        except RecursionError:
            raise RefusedError("Its elements are nested too deep to read.") from None
        if reviews:
            following = next_page(page, origin)
            return Document("reviews", list(reviews), [Link(following)] if following else [])
        if for_reviews:
            cause = "The selectors match no review" if source.selectors else "It has no schema.org reviews"
            return Document("reviews", problem=f"{cause}: it may be a consent page, or have a new layout.")
    return Document("site", links=feeds)


def _feeds(page: Selector, origin: Origin) -> list[Link]:
    base = web_link(page.css("base::attr(href)").get(), origin.url) or origin.url
    urls = (
        web_link(link.get("href"), base)
        for link in page.root.iter("link", "a")
        if _FEED_TYPE.match(link.get("type", ""))
        and not _COMMENTS.search(f"{link.get('title')} {link.get('href')}")
    )
    return [Link(url) for url in dict.fromkeys(urls) if url][:_MAX_FEEDS]
