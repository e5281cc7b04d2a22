"""Reviews, from schema.org markup or from a source's own selectors."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from cssselect import SelectorError
from msgspec.structs import replace
from parsel import Selector

from newsvane.identity import digest, review_id
from newsvane.records import Review
from newsvane.settings.sources import Selectors, language_tag
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.document import Origin, language_code
from newsvane_spiders.parsers.links import host_name, web_link, without_login
from newsvane_spiders.parsers.ratings import Rating, number, read_rating
from newsvane_spiders.parsers.schema_org import Thing, first, literal, things_on, types_of, visible_text
from newsvane_spiders.parsers.text import LONGEST_REVIEW, clean

_TYPES = {"review", "userreview", "criticreview", "employerreview", "recommendation"}
_NEXT = ("link[rel~=next], a[rel~=next]", "a.next, a.next-page, a.pagination-next, .next > a")
_NEXT_WORDS = {"next", "next page", "volgende", "volgende pagina", "suivant", "suivante", "page suivante"}
_MAX_COMPARED = 20


class _Found(NamedTuple):
    text: str | None
    rating: Rating
    date: str | None
    subject: str | None = None
    author: str | None = None
    lang: str | None = None


class _Traits(NamedTuple):
    author: str | None
    rating: float | None
    when: datetime | None


def reviews_on(page: Selector, origin: Origin) -> list[Review]:
    source = origin.source
    page_lang = source.lang or language_tag(page.root.get("lang"))
    # The first page's address: a review moves to the next page as newer ones arrive.
    url = without_login(source.url) if origin.url else None
    reviews = []
    by_text: dict[str, list[_Traits]] = {}
    for found in _selected(page, source.selectors, origin) if source.selectors else _marked_up(page, origin):
        text = clean(found.text, limit=LONGEST_REVIEW)
        lang = language_tag(found.lang) or page_lang
        when = origin.date(found.date, lang)
        author = clean(found.author).casefold() or None
        traits = _Traits(author, found.rating.value, when)
        earlier = by_text.setdefault(text.casefold(), [])
        if not text or any(_same(traits, other) for other in earlier[-_MAX_COMPARED:]):
            continue
        earlier.append(traits)
        review = Review(
            text=text,
            rating=found.rating.value,
            rating_min=found.rating.worst,
            rating_max=found.rating.best,
            subject=source.subject or clean(found.subject, limit=200) or None,
            url=url,
            source=origin.publisher(None, url),
            lang=language_code(lang),
            published_at=when,
        )
        # Two people may both write "Top!" on one day. The name goes into the hash, and nowhere else.
        reviews.append(replace(review, id=digest(review_id(review), author)) if author else review)
    return reviews


def _same(one: _Traits, other: _Traits) -> bool:
    """A page that repeats a review often says less about it the second time: no name, or only the day."""
    if one.author and other.author:
        return one.author == other.author
    if one.when and other.when and abs(one.when - other.when) >= timedelta(days=1):
        return False
    return one.rating == other.rating or None in (one.rating, other.rating)


def _marked_up(page: Selector, origin: Origin) -> Iterator[_Found]:
    source = origin.source
    for thing, holder in things_on(page.root):
        if types_of(thing) & _TYPES:
            scale = first(thing.get("reviewRating")) or thing
            worst, best = (number(literal(scale, name)) for name in ("worstRating", "bestRating"))
            yield _Found(
                text=literal(thing, "reviewBody", "description", "text", limit=LONGEST_REVIEW),
                rating=read_rating(
                    literal(scale, "ratingValue") if isinstance(scale, dict) else str(scale),
                    source.rating_min if worst is None else worst,
                    source.rating_max if best is None else best,
                ),
                date=literal(thing, "datePublished", "dateCreated", "dateModified"),
                subject=_subject(first(thing.get("itemReviewed"))) or _subject(holder),
                author=literal(thing, "author"),
                lang=literal(thing, "inLanguage"),
            )


def _subject(reviewed: Thing | str | None) -> str | None:
    """A product's name gets its brand, which is the name that a watchlist knows."""
    if isinstance(reviewed, str):
        return reviewed
    name, brand = literal(reviewed, "name"), literal(reviewed, "brand", "manufacturer")
    return f"{brand} {name}" if name and brand and brand.lower() not in name.lower() else name or brand


def _selected(page: Selector, selectors: Selectors, origin: Origin) -> Iterator[_Found]:
    source = origin.source
    for block in _select(page, selectors.review):
        rating = " ".join(_values(block, selectors.rating, "content", "data-rating", "aria-label", "alt"))
        yield _Found(
            text=" ".join(_values(block, selectors.text)),
            rating=read_rating(rating, source.rating_min, source.rating_max),
            date=next(_values(block, selectors.date, "datetime", "content"), None),
        )


def _select(scope: Selector, query: str, inside: bool = False) -> list[Selector]:
    try:
        if query == "." or query.startswith(("/", "./", "../", "(", "@")):
            # Inside one review, "//p" is meant as its own paragraphs, not the page's.
            return list(scope.xpath("." + query if inside and query.startswith("//") else query))
        return list(scope.css(query))
    except (ValueError, SelectorError) as error:
        raise SourceError(f"The selector {query!r} is not valid: {error}") from error


def _values(scope: Selector, query: str | None, *attributes: str) -> Iterator[str]:
    for match in _select(scope, query, inside=True) if query else ():
        if isinstance(match.root, str):
            yield match.root
        else:
            yield next(filter(None, map(match.root.get, attributes)), None) or visible_text(match.root)


def next_page(page: Selector, origin: Origin) -> str | None:
    """The following page of reviews, on the same site."""
    selectors = origin.source.selectors
    if selectors and selectors.next:
        links = list(_values(page, selectors.next, "href"))
    else:
        links = [link.attrib.get("href", "") for query in _NEXT for link in page.css(query)] or [
            link.get("href")
            for link in page.root.iter("a")
            if (link.get("aria-label") or visible_text(link)).strip(" \n\t\xa0›»>→").lower() in _NEXT_WORDS
        ]
    site = host_name(origin.url, numeric=True)
    urls = (web_link(link, origin.url) for link in links if link and not link.startswith("#"))
    return next((url for url in urls if url and host_name(url, numeric=True) == site), None)
