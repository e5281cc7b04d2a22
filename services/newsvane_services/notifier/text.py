"""Words a notice for people. Everything here is plain text, and a headline never spans two lines."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from newsvane.alerts import GRAVITY_RANK, Alert
from newsvane_services.cli.output import printable
from newsvane_services.notifier.notices import Item, Notice

_LINK = re.compile(r"https?://[^\s<>\"]+", re.I)
_MOST_COMPANIES = 10


def subject(notice: Notice, headline: bool = True) -> str:
    """Without `headline` it holds no outside text, for services that read a title as markup."""
    count = len(notice.alerts) + len(notice.items) + notice.more
    stories = f"{count} {'story' if count == 1 else 'stories'}"
    match notice.type:
        case "alert":
            alert = notice.alerts[0]
            if alert.company is None:
                return printable(alert.title) if headline else "Silent sources"
            companies = ", ".join(str(one.company) for one in notice.alerts)
            return printable(f"{companies}: {alert.title if headline else _harm(alert) + ' news'}")
        case "burst":
            return f"{count} alerts in a short time"
        case "away":
            return f"While you were away: {stories}"
        case "digest":
            return f"News digest: {stories}" if count else "News digest: nothing to add"
    return "Test from newsvane"


def body(notice: Notice, zone: tzinfo | None, room: int) -> str:
    """At most about `room` characters. A list that is too long loses its links, then ends in a count."""
    footer = f"id {notice.id}"
    if notice.type == "alert":
        lines = _details(notice.alerts, zone)
        footer = f"id {' '.join(alert.id for alert in notice.alerts)}"
    elif notice.type == "test":
        lines = ["This destination works."]
    elif not (notice.alerts or notice.items):
        lines = ["No negative news beyond any alerts that you have had."]
    else:
        gravest_first = sorted(notice.alerts, key=lambda alert: -GRAVITY_RANK[alert.gravity])
        lines = _listing([*gravest_first, *notice.items], notice.more, room - len(footer))
    return "\n".join(map(printable, [*lines, footer]))


def alert_line(alert: Alert, zone: tzinfo | None) -> str:
    """For a terminal."""
    parts = [f"{alert.time.astimezone(zone):%H:%M} ALERT", _entry(alert), alert.note, _link(alert)]
    return printable(" ".join(filter(None, parts)))


def _details(alerts: Sequence[Alert], zone: tzinfo | None) -> list[str]:
    """They are all of one headline."""
    alert = alerts[0]
    lines = [alert.title, alert.note]
    if alert.company is not None:
        when = f"{(alert.published_at or alert.time).astimezone(zone):%Y-%m-%d %H:%M %Z}"
        lines += [
            ", ".join(filter(None, [alert.source, when, _outlets(alert) or "1 outlet"])),
            *(f"{one.company}: {_harm(one)}, score {one.score or 0:.2f}" for one in alerts),
            (alert.words and f"Telling words: {', '.join(alert.words)}") or None,
            _link(alert),
        ]
    return [line for line in lines if line]


def _listing(entries: Sequence[Alert | Item], more: int, room: int) -> list[str]:
    linked = [f"- {_entry(entry)} {_link(entry) or ''}".rstrip() for entry in entries]
    lines = linked if sum(len(line) + 1 for line in linked) <= room else [f"- {_entry(e)}" for e in entries]
    used, shown = 0, len(lines)
    if sum(len(line) + 1 for line in lines) > room:
        shown = sum((used := used + len(line) + 1) <= room - 300 for line in lines)
    if left := len(lines) - shown + more:
        names = Counter(entry.company for entry in entries[shown:] if entry.company)
        counts = ", ".join(f"{name} {count}" for name, count in names.most_common(_MOST_COMPANIES))
        return [*lines[:shown], f"And {left} more on the dashboard{': ' + counts if counts else ''}."]
    return lines


def _entry(entry: Alert | Item) -> str:
    if entry.company is None:
        return entry.title
    facts = ", ".join(filter(None, [_harm(entry), entry.source, _outlets(entry)]))
    return f"{entry.company}: {entry.title} ({facts})"


def _harm(entry: Alert | Item) -> str:
    return " ".join(filter(None, [entry.gravity, entry.risk])) or "negative"


def _outlets(entry: Alert | Item) -> str | None:
    return f"{entry.outlets} outlets" if entry.outlets > 1 else None


def _link(entry: Alert | Item) -> str | None:
    return entry.url if entry.url and _LINK.fullmatch(entry.url) else None
