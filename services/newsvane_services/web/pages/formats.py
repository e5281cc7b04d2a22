"""The templates' filters: how outside text, numbers and times are written."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import quote

from markupsafe import Markup, escape

_WEB_ADDRESS = re.compile(r"https?://", re.I)
_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"))


def web_link(url: str | None) -> str | None:
    """Only an http or https address becomes a link."""
    return url if url and _WEB_ADDRESS.match(url) else None


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, done = [], 0
    for start, end in sorted(spans):
        if done <= start < end:
            parts += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
            done = end
    return Markup().join([*parts, text[done:]])


def segment(text: str) -> str:
    return quote(text, safe="")


def number(value: int) -> str:
    return f"{value:,}"


def brief(value: int) -> str:
    size, unit = (10**6, "M") if value >= 10**6 else (1000, "k") if value >= 1000 else (1, "")
    return f"{value / size:g}{unit}"


def signed(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0.00"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def ago(when: datetime | None) -> Markup:
    if when is None:
        return Markup("never")
    seconds = (datetime.now(UTC) - when).total_seconds()
    text = next((f"{seconds // size:.0f} {unit} ago" for size, unit in _UNITS if seconds >= size), "just now")
    return Markup(f'<time datetime="{when.isoformat(timespec="seconds")}">{text}</time>')


def moment(when: datetime) -> Markup:
    """The page's script turns it into the reader's time."""
    return Markup(
        f'<time data-time="{when.isoformat()}" data-format="full">{day(when)}, {when:%H:%M} UTC</time>'
    )


def day(when: datetime) -> str:
    return f"{when.day} {when:%b}"


FILTERS = {
    each.__name__: each
    for each in (web_link, marked, segment, number, brief, signed, counted, ago, moment, day)
}
