"""What the crawler reads, and how politely."""

import re
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import ConfigDict, Field, field_validator, model_validator

from newsvane.folding import fold
from newsvane.settings.section import Section

_LANGUAGES = {
    **dict.fromkeys(["dutch", "nederlands", "vlaams", "néerlandais", "nld", "dut"], "nl"),
    **dict.fromkeys(["french", "français", "francais", "frans", "fra", "fre"], "fr"),
    **dict.fromkeys(["english", "engels", "anglais", "eng"], "en"),
}
_KINDS = {
    **dict.fromkeys(["rss", "atom", "rdf", "json", "feed", "sitemap", "site"], "news"),
    **dict.fromkeys(["headlines", "nieuws", "actualites"], "news"),
    **dict.fromkeys(["review", "recensies", "beoordelingen", "avis"], "reviews"),
}
_TAG = re.compile(r"[a-z]{2}(-[a-z0-9]{1,8}){0,3}")
_zones: dict[str, str] = {}


def language_tag(text: str | None) -> str | None:
    """`nl` for "Dutch" and `en-gb` for "en_GB"; None for what names no language."""
    if not text:
        return None
    tag = text.strip().lower().replace("_", "-")
    tag = _LANGUAGES.get(tag, tag)
    return tag if _TAG.fullmatch(tag) else None


class Selectors(Section):
    """Where a page without schema.org markup keeps its reviews. CSS, or XPath if it starts with / ./ or (."""

    model_config = ConfigDict(frozen=True)

    review: str
    text: str
    rating: str | None = None
    date: str | None = None
    next: str | None = None


class Source(Section):
    """A feed, sitemap, site or review page. `name` is a label; `publisher` is its records' `source`."""

    model_config = ConfigDict(frozen=True)

    url: str
    name: str | None = None
    kind: Literal["auto", "news", "reviews"] = "auto"
    lang: str | None = None
    timezone: str | None = None
    publisher: str | None = None
    subject: str | None = None
    selectors: Selectors | None = None
    rating_min: float | None = None
    rating_max: float | None = None
    max_pages: int = Field(default=20, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _address_alone(cls, source: object) -> object:
        return {"url": source} if isinstance(source, str) else source

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        url = re.sub(r"^feed:(//)?", "", url.strip(), flags=re.I)
        if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?]|$)", url):  # As typed in a browser.
            url = "https://" + url
        parts = urlsplit(url)
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or " " in parts.netloc
            or parts.port == 0
        ):
            raise ValueError("must be an http or https address")
        return url

    @field_validator("kind", mode="before")
    @classmethod
    def _kind(cls, kind: object) -> str:
        word = fold(str(kind))
        return _KINDS.get(word, word)

    @field_validator("lang")
    @classmethod
    def _language(cls, lang: str | None) -> str | None:
        tag = language_tag(lang) or language_tag(fold(lang or ""))
        if lang and tag is None:
            raise ValueError("must be a language code such as nl, fr or en")
        return tag

    @field_validator("timezone")
    @classmethod
    def _zone(cls, zone: str | None) -> str | None:
        if not zone:
            return None
        if not _zones:
            _zones.update({name.lower(): name for name in available_timezones()})
        if (name := _zones.get(zone.strip().lower().replace(" ", "_"))) is None:
            raise ValueError("must be a time zone such as Europe/Amsterdam")
        return name


class CrawlSettings(Section):
    """Intervals and the timeout are in seconds. `search` names the engines to ask about the watchlist."""

    sources: tuple[Source, ...] = ()
    source_list: Path | None = None
    state: Path | None = None
    search: tuple[Literal["bing", "google"], ...] = ()
    search_languages: tuple[Literal["nl", "fr", "en"], ...] = ("nl", "fr", "en")
    search_interval: float = Field(default=1800, ge=60)
    min_interval: float = Field(default=30, gt=0)
    max_interval: float = Field(default=300, gt=0)
    timeout: float = Field(default=30, gt=0)
    max_bytes: int = Field(default=52_428_800, ge=1024)  # The sitemap protocol's own limit.
    contact: str | None = Field(default=None, pattern=r"^[ -~]+$")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.max_interval < self.min_interval:
            raise ValueError("max_interval must be at least min_interval")
        return self
