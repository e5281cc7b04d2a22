"""Reads the rolling counts, as windows and as series that end at the reader's clock."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsvane.store.connection import Store
from newsvane.store.counts import DAY, SCALE, STEPS, Kind, StepName

Table = Literal["companies", "mood"]
"""`companies` is keyed by company id; `mood` by `all`, `lang:nl` and `source:NAME`."""
Bucket = tuple[StepName, int]

WINDOWS: dict[str, tuple[StepName, int]] = {
    "1h": ("5m", 12),
    "24h": ("1h", 24),
    "7d": ("1h", 168),
    "30d": ("1h", 720),
}
_FEW_NAMES = 50  # Up to here, asking for fields beats reading whole hashes.


class Tally(msgspec.Struct, frozen=True, gc=False):
    count: int = 0
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    mean_score: float | None = None


class Series(NamedTuple):
    """`values[name, point]` is the negative, neutral and positive counts, and the sum of the scores."""

    starts: list[datetime]
    names: list[str]
    values: NDArray[np.float64]


def tally(negative: float, neutral: float, positive: float, score_sum: float) -> Tally:
    count = int(negative + neutral + positive)
    return Tally(
        count, int(negative), int(neutral), int(positive), round(score_sum / count, 4) if count else None
    )


def last_buckets(step: StepName, points: int, now: datetime) -> list[Bucket]:
    """The bucket that holds `now`, and those before it, oldest first."""
    seconds = STEPS[step].seconds
    current = int(now.timestamp()) // seconds
    return [(step, number * seconds) for number in range(current - points + 1, current + 1)]


def window_buckets(window: str, now: datetime) -> list[Bucket]:
    """A window's buckets, with each whole day's hours replaced by that day."""
    buckets = last_buckets(*WINDOWS[window], now)
    first, end = buckets[0][1], buckets[-1][1] + STEPS[buckets[-1][0]].seconds
    days = range(-(-first // DAY), end // DAY)
    whole: list[Bucket] = [("1d", day * DAY) for day in days]
    return whole + [bucket for bucket in buckets if bucket[1] // DAY not in days]


async def read_windows(
    store: Store, table: Table, now: datetime, kind: Kind = "headlines", names: Sequence[str] | None = None
) -> dict[str, dict[str, Tally]]:
    """Every window for each of `names` or, without them, for each name that has counts."""
    parts = {window: window_buckets(window, now) for window in WINDOWS}
    columns = {bucket: column for column, bucket in enumerate(set(chain(*parts.values())))}
    found, values = await _read(store, kind, table, list(columns), names)
    sums = {
        window: values[:, [columns[b] for b in part]].sum(axis=1).tolist() for window, part in parts.items()
    }
    return {name: {window: tally(*sums[window][row]) for window in WINDOWS} for row, name in enumerate(found)}


async def read_series(
    store: Store,
    table: Table,
    step: StepName,
    points: int,
    now: datetime,
    kind: Kind = "headlines",
    names: Sequence[str] | None = None,
) -> Series:
    buckets = last_buckets(step, points, now)
    found, values = await _read(store, kind, table, buckets, names)
    return Series([datetime.fromtimestamp(start, UTC) for _, start in buckets], found, values)


async def _read(
    store: Store, kind: Kind, table: Table, buckets: list[Bucket], names: Sequence[str] | None
) -> tuple[list[str], NDArray[np.float64]]:
    rows = {name.encode(): row for row, name in enumerate(dict.fromkeys(names or ()))}
    few = 0 < len(rows) <= _FEW_NAMES
    pipe = store.redis.pipeline()  # One transaction, so that an edit is never seen half applied.
    for step, start in buckets:
        key = store.key(kind, table, step, start)
        pipe.hmget(key, list(rows)) if few else pipe.hgetall(key)
    hashes = await pipe.execute()
    if few:
        hashes = [{name: cell for name, cell in zip(rows, cells, strict=True) if cell} for cells in hashes]
    wanted = len(rows)
    for name in sorted(set(chain(*hashes)).difference(rows)):
        rows[name] = len(rows)
    values = np.zeros((len(rows), len(buckets), 4))
    for column, cells in enumerate(hashes):
        if cells:
            numbers = np.fromstring(b" ".join(cells.values()), dtype=np.int64, sep=" ")
            values[list(map(rows.__getitem__, cells)), column] = numbers.reshape(-1, 4)
    values[..., 3] /= SCALE
    keep = len(rows) if names is None else wanted
    return [name.decode() for name in rows][:keep], values[:keep]
