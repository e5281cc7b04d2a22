"""The watchlist with its counts, and how much worse than usual each company's news is."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from newsvane.config.entries import Company
from newsvane.config.state import Config
from newsvane.folding import fold
from newsvane.store.counts import Kind
from newsvane.store.windows import Tally, read_windows
from newsvane_services.decisions.muting import active_mutes
from newsvane_services.web.backend import Backend
from newsvane_services.web.queries.tallies import read_points

Coverage = Literal["unmentioned", "quiet", "no_bad_news", "bad_news"]
Order = Literal["worsening", "volume", "score", "name"]


class Watched(Struct, kw_only=True, gc=False):
    """`worsening` is how far the last 24 hours' negative headlines exceed a usual day's, in deviations."""

    id: str
    name: str
    aliases: tuple[str, ...]
    ticker: str | None
    require: tuple[str, ...]
    exclude: tuple[str, ...]
    group: str | None
    windows: dict[str, Tally]
    usual_negative: float
    worsening: float
    coverage: Coverage
    muted_until: datetime | None


_ORDERS: dict[Order, Callable[[Watched], tuple[float, ...]]] = {
    "worsening": lambda c: (not c.windows["30d"].count, -c.worsening, -c.windows["24h"].count),
    "volume": lambda c: (-c.windows["24h"].count, -c.windows["30d"].count),
    "score": lambda c: (not c.windows["24h"].count, c.windows["24h"].mean_score or 0),
    "name": lambda c: (),
}


def days_of_history(daily_counts: Sequence[int]) -> float:
    """How many full days these counts amount to. A few old items in a first crawl do not make a month."""
    squares = sum(count**2 for count in daily_counts)
    return sum(daily_counts) ** 2 / squares if squares else 1


def usual_negative(windows: Mapping[str, Tally], days: float) -> float:
    """Negative headlines a day, before the last 24 hours."""
    return (windows["30d"].negative - windows["24h"].negative) / days


def worsening(windows: Mapping[str, Tally], usual: float) -> float:
    # A count varies by about its root, so three bad headlines say more of a quiet company than of a giant.
    return round((windows["24h"].negative - usual) / math.sqrt(usual + 1), 2)


def coverage(windows: Mapping[str, Tally]) -> Coverage:
    if windows["7d"].count:
        return "bad_news" if windows["7d"].negative else "no_bad_news"
    return "quiet" if windows["30d"].count else "unmentioned"


def groups(config: Config) -> list[str]:
    """Each group once, however its letters were typed."""
    found = {c.group.casefold(): c.group for c in reversed(list(config.of(Company).values())) if c.group}
    return [found[key] for key in sorted(found)]


def select(config: Config, search: str = "", group: str = "") -> list[Company]:
    """By name. `search` looks in names, aliases and tickers, whatever their capitals and accents."""
    companies: Iterable[Company] = config.of(Company).values()
    if group:
        companies = (c for c in companies if (c.group or "").casefold() == group.casefold())
    if search := fold(search):
        companies = (c for c in companies if search in fold(" ".join((c.name, c.ticker or "", *c.aliases))))
    return sorted(companies, key=lambda company: (fold(company.name), company.id))


async def with_counts(
    backend: Backend, companies: list[Company], order: Order = "name", kind: Kind = "headlines"
) -> list[Watched]:
    """Companies that `order` cannot tell apart stay as they are given."""
    if not companies:
        return []
    ids = [company.id for company in companies]
    windows = await read_windows(backend.store, "companies", datetime.now(UTC), kind, ids)
    news = (await read_points(backend.store, "mood", ["all"], "30d", kind))["all"]
    days = days_of_history([day.count for day in news[:-1]])
    muted = {mute.company: mute.until for mute in active_mutes(backend.config) if mute.story is None}
    watched = [
        Watched(
            id=company.id,
            name=company.name,
            aliases=company.aliases,
            ticker=company.ticker,
            require=company.require,
            exclude=company.exclude,
            group=company.group,
            windows=(counts := windows[company.id]),
            usual_negative=(usual := round(usual_negative(counts, days), 2)),
            worsening=worsening(counts, usual),
            coverage=coverage(counts),
            muted_until=muted.get(company.id),
        )
        for company in companies
    ]
    return sorted(watched, key=_ORDERS[order])
