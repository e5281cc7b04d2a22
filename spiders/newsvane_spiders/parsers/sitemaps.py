"""Google News sitemaps, and sitemap indexes. Both are given newest first."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from newsvane.records import Headline
from newsvane.settings.sources import language_tag
from newsvane_spiders.parsers.document import Document, Link, Origin, language_code
from newsvane_spiders.parsers.links import web_link
from newsvane_spiders.parsers.markup import Element, read_xml, split_name, text_of
from newsvane_spiders.parsers.text import clean, label, labels

_OLDEST = datetime.min.replace(tzinfo=UTC)
_DATE_IN_ADDRESS = re.compile(r"(?<!\d)(20\d\d)[-/_]?(0[1-9]|1[0-2])(?:[-/_]?([0-3]\d))?(?!\d)")


def parse_sitemap(text: str, origin: Origin) -> Document:
    def read(elements: Iterator[Element]) -> Document:
        headlines, pages = [], 0
        for element in elements:
            pages += 1
            if headline := _headline(element, origin):
                headlines.append(headline)
            element.clear()  # A whole tree takes eight times the file's size.
        headlines.sort(key=lambda headline: headline.published_at or _OLDEST, reverse=True)
        plain = f"It is a plain sitemap: it lists {pages} pages, and no headlines."
        return Document("sitemap", list(headlines), problem=plain if pages and not headlines else None)

    return read_xml(text, ("url",), read)


def _headline(element: Element, origin: Origin) -> Headline | None:
    fields: dict[str, str] = {}
    for child in element:
        name = split_name(child.tag)[1]
        if name == "news":  # Images and videos have a `title` and a `loc` too.
            for part in child.iterdescendants():
                name = split_name(part.tag)[1]
                fields.setdefault(name, text_of(part) if name == "title" else part.text)
        elif name in ("loc", "lastmod"):
            fields[name] = child.text
    title = clean(fields.get("title"))
    if not title:
        return None
    lang = language_tag(fields.get("language")) or origin.source.lang
    url = web_link(fields.get("loc"), origin.url)
    return Headline(
        title=title,
        url=url,
        source=origin.publisher(label(fields.get("name")), url),
        lang=language_code(lang),
        published_at=origin.date(fields.get("publication_date"), lang)
        or origin.date(fields.get("lastmod"), lang),
        keywords=_listed(fields.get("keywords")),
        genres=_listed(fields.get("genres")),
    )


def _listed(text: str | None) -> tuple[str, ...]:
    return labels(text.split(",")) if text else ()


def parse_index(text: str, origin: Origin) -> Document:
    def read(elements: Iterator[Element]) -> Document:
        links = []
        for element in elements:
            fields = {split_name(child.tag)[1]: text_of(child).strip() for child in element}
            if url := web_link(fields.get("loc"), origin.url):
                links.append(Link(url, origin.date(fields.get("lastmod"), None) or _period_end(url)))
        # One without a date is most often the running sitemap of today's news.
        links.sort(key=lambda link: (link.changed_at is None, link.changed_at or _OLDEST), reverse=True)
        return Document("index", links=links, problem=None if links else "This index lists no sitemaps.")

    return read_xml(text, ("sitemap",), read)


def _period_end(url: str) -> datetime | None:
    """Archives name their sitemaps by day or month: nothing in sitemap-2026-03.xml is newer than March."""
    match = _DATE_IN_ADDRESS.search(url)
    if match is None:
        return None
    return datetime(int(match[1]), int(match[2]), 1, tzinfo=UTC) + timedelta(days=int(match[3] or 31))
