"""The newsroom's feeds and pages, in the formats that real sites use."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import formatdate
from html import escape

from newsvane.identity import digest
from newsvane_services.demo import texts
from newsvane_services.demo.news import Item


def slug(item: Item) -> str:
    return digest(str(item.time), item.place, item.text)


def feed(address: str, outlet: str, items: Iterable[Item]) -> str:
    name, lang = texts.OUTLETS[outlet]
    entries = "".join(
        f"<item><title>{escape(item.text)}</title><link>{address}/articles/{slug(item)}</link>"
        f"<pubDate>{formatdate(item.time, usegmt=True)}</pubDate></item>\n"
        for item in items
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<rss version="2.0"><channel><title>{name}</title>'
        f"<link>{address}/</link><language>{lang}</language>\n{entries}</channel></rss>\n"
    )


def reviews(lang: str, items: Iterable[Item]) -> str:
    company = texts.REVIEWS[lang][0]
    markup = {
        "@context": "https://schema.org",
        "@type": "Organization",
        "name": company,
        "review": [
            {
                "@type": "Review",
                "reviewBody": item.text,
                "datePublished": datetime.fromtimestamp(item.time, UTC).isoformat(),
                "reviewRating": {
                    "@type": "Rating",
                    "ratingValue": item.stars,
                    "bestRating": 5,
                    "worstRating": 1,
                },
            }
            for item in items
        ],
    }
    return page(company, f'<script type="application/ld+json">{json.dumps(markup)}</script>', lang)


def page(title: str, body: str = "", lang: str = "en") -> str:
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        '</head><body style="font: 18px/1.5 Georgia, serif; max-width: 40em; margin: 4em auto">'
        f"<h1>{escape(title)}</h1><p>This page is part of the newsvane demo. All of it is invented.</p>{body}"
        "</body></html>"
    )
