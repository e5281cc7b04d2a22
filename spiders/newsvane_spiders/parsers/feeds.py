"""RSS, Atom, RDF and JSON Feed."""

import json
from collections.abc import Iterator
from typing import Any

from newsvane.records import Headline
from newsvane.settings.sources import language_tag
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.document import Document, Feed, Origin, language_code
from newsvane_spiders.parsers.links import host_name, web_link
from newsvane_spiders.parsers.markup import Element, read_xml, split_name, text_of
from newsvane_spiders.parsers.text import clean, label, labels

_XML = "{http://www.w3.org/XML/1998/namespace}"
# Their `title` or `link` is the item's. Media RSS's or iTunes's may be a picture's or an episode's.
_SHARED = {
    "http://www.w3.org/2005/Atom",
    "http://purl.org/dc/elements/1.1/",
    "http://purl.org/dc/terms/",
    "",
    "atom",
    "dc",
}
_DATES = ("pubdate", "published", "issued", "date", "created", "updated", "modified")
_SEPARATORS = (" - ", " – ", " — ", " | ")


class _Fields:
    """An item's or a channel's children by name, those of its own namespace first."""

    def __init__(self, parent: Element) -> None:
        own_space = split_name(parent.tag)[0]
        self.own: dict[str, list[Element]] = {}
        self.foreign: dict[str, Element] = {}
        shared = []
        for child in parent:
            space, name = split_name(child.tag)
            if space == own_space:
                self.own.setdefault(name, []).append(child)
            elif space in _SHARED:
                if name != "source":  # Dublin Core's is what the item was derived from.
                    shared.append((name, child))
            else:
                self.foreign[name] = child
        for name, child in shared:
            self.own.setdefault(name, []).append(child)

    def first(self, name: str) -> Element | None:
        return self.own[name][0] if name in self.own else None

    def text(self, name: str) -> str:
        return text_of(self.first(name)).strip()

    def link(self) -> str | None:
        for link in self.own.get("link", ()):
            address: str = link.get("href") or text_of(link).strip()
            if address and link.get("rel", "alternate") == "alternate":
                return web_link(address, link.base) or address if link.base else address
        return None


def parse_feed(text: str, origin: Origin) -> Document:
    def read(elements: Iterator[Element]) -> Document:
        items, channel = [], None
        for element in elements:
            if split_name(element.tag)[1] in ("item", "entry"):
                items.append(element)
            elif channel is None:
                channel = element
        if channel is None and items:
            channel = items[0].getparent()
        if channel is None:
            raise SourceError("It is XML, but holds no feed.")
        about = _Fields(channel)
        lang = about.text("language") or channel.get(_XML + "lang")
        feed = _about(origin, about.text("title"), about.link(), lang)
        found = (_headline(item, origin, feed) for item in items)
        return _feed([headline for headline in found if headline], len(items))

    return read_xml(text, ("item", "entry", "channel", "feed"), read)


def _about(origin: Origin, title: str | None, link: str | None, lang: str | None) -> Feed:
    home = web_link(link, None)
    # The user's word comes first: many feeds keep their software's default language.
    return Feed(label(title), host_name(home), origin.url or home, origin.source.lang or language_tag(lang))


def _feed(headlines: list[Headline], items: int) -> Document:
    problem = f"None of its {items} items has a title." if items and not headlines else None
    return Document("feed", list(headlines), problem=problem)


def _headline(item: Element, origin: Origin, feed: Feed) -> Headline | None:
    fields = _Fields(item)
    titles = (*fields.own.get("title", ()), fields.foreign.get("title"))
    title = next(filter(None, map(_title, titles)), None)
    if not title:
        return None
    lang = language_tag(fields.text("language") or item.get(_XML + "lang")) or feed.lang
    url = web_link(text_of(fields.foreign.get("origlink")) or fields.link() or _permalink(fields), feed.base)
    publisher = _publisher(fields)
    dates = (origin.date(fields.text(name), lang) for name in _DATES if name in fields.own)
    categories = fields.own.get("category") or fields.own.get("subject") or []
    return Headline(
        title=_without_suffix(title, publisher),
        url=url,
        source=origin.publisher(publisher, url, feed),
        lang=language_code(lang),
        published_at=next(filter(None, dates), None),
        keywords=labels([tag.get("label") or tag.get("term") or text_of(tag) for tag in categories]),
    )


def _title(element: Element | None) -> str:
    return clean(text_of(element), markup=element is not None and element.get("type") != "text")


def _permalink(fields: _Fields) -> str | None:
    guid = fields.first("guid")
    if guid is not None and guid.get("isPermaLink", "true").lower() == "false":
        return None
    address = fields.text("guid") or fields.text("id")
    return address if address.startswith(("http://", "https://")) else None


def _publisher(fields: _Fields) -> str | None:
    """The outlet that an aggregator credits: RSS's and Atom's `source`, or Bing's `News:Source`."""
    source = fields.first("source")
    if source is None:
        source = fields.foreign.get("source")
    elif len(source):
        source = _Fields(source).first("title")
    name = label(text_of(source))
    return name if name and "://" not in name else None


def _without_suffix(title: str, publisher: str | None) -> str:
    if publisher:
        for separator in _SEPARATORS:
            suffix = separator + publisher
            if title[-len(suffix) :].lower() == suffix.lower():
                return title[: -len(suffix)]
    return title


def parse_json_feed(text: str, origin: Origin) -> Document:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"Its JSON is broken: {error}") from error
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise SourceError("It is JSON, but not a JSON Feed: it has no list of items.")
    about = _about(origin, *(_string(feed, name) for name in ("title", "home_page_url", "language")))
    headlines = []
    for item in feed["items"]:
        if title := clean(_string(item, "title")):
            lang = language_tag(_string(item, "language")) or about.lang
            url = web_link(_string(item, "url", "external_url"), about.base) or web_link(
                _string(item, "id"), None
            )
            tags = item["tags"] if isinstance(item.get("tags"), list) else []
            headline = Headline(
                title=title,
                url=url,
                source=origin.publisher(None, url, about),
                lang=language_code(lang),
                published_at=origin.date(_string(item, "date_published", "date_modified"), lang),
                keywords=labels([tag for tag in tags if isinstance(tag, str)]),
            )
            headlines.append(headline)
    return _feed(headlines, len(feed["items"]))


def _string(item: Any, *names: str) -> str | None:
    values = (item.get(name) for name in names) if isinstance(item, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), None)
