"""Counts over time, for companies and for the news as a whole."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from newsvane.store.connection import Store
from newsvane.store.counts import Kind, StepName
from newsvane.store.windows import Table, Tally, read_series, read_windows, tally

Window = Literal["1h", "24h", "7d", "30d"]
Split = Literal["all", "lang", "source"]

_GRIDS: dict[Window, tuple[StepName, int]] = {
    "1h": ("5m", 12),
    "24h": ("1h", 24),
    "7d": ("1h", 168),
    "30d": ("1d", 30),
}
_MERGED = {"7d": 12}  # A week of single hours is mostly noise.


class Point(Struct, gc=False):
    start: datetime
    count: int
    negative: int
    neutral: int
    positive: int
    mean_score: float | None


class Trend(Struct):
    """`name` is `all`, a language or a source."""

    name: str
    total: Tally
    points: list[Point]


async def read_points(
    store: Store, table: Table, names: Sequence[str], window: Window, kind: Kind = "headlines"
) -> dict[str, list[Point]]:
    if not names:
        return {}
    step, points = _GRIDS[window]
    merged = _MERGED.get(window, 1)
    series = await read_series(store, table, step, points, datetime.now(UTC), kind, names)
    values = series.values.reshape(len(series.names), -1, merged, 4).sum(axis=2).tolist()
    starts = series.starts[::merged]
    return {
        name: [_point(start, tally(*cell)) for start, cell in zip(starts, cells, strict=True)]
        for name, cells in zip(series.names, values, strict=True)
    }


def _point(start: datetime, counts: Tally) -> Point:
    return Point(start, counts.count, counts.negative, counts.neutral, counts.positive, counts.mean_score)


async def read_totals(store: Store, window: Window, kind: Kind) -> dict[str, Tally]:
    """The window's counts under each name of the mood table, the busiest first."""
    windows = await read_windows(store, "mood", datetime.now(UTC), kind)
    totals = [(name, tallies[window]) for name, tallies in windows.items() if tallies[window].count]
    return dict(sorted(totals, key=lambda pair: (-pair[1].count, pair[0])))


def names_by(totals: dict[str, Tally], split: Split) -> list[str]:
    return [name for name in totals if name.partition(":")[0] == split]


async def read_trends(
    store: Store, totals: dict[str, Tally], names: Sequence[str], window: Window, kind: Kind
) -> list[Trend]:
    points = await read_points(store, "mood", names, window, kind)
    return [Trend(name.partition(":")[2] or name, totals[name], points[name]) for name in names]
