"""The geometry of the charts. Paths count x in points of the series, and y from 0 (top) to 100."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from newsvane_services.web.queries.tallies import Point

_SPARK_FLOOR = 4  # So that a single headline does not fill a sparkline.


class Bars(NamedTuple):
    """Negative news hangs below the axis, so that position tells it apart as well as colour."""

    negative: str
    neutral: str
    positive: str
    axis: float
    above: int
    below: int


class Curve(NamedTuple):
    line: str
    points: str


def round_up(number: int) -> int:
    """The next number that reads well on an axis."""
    unit = 10 ** int(math.log10(max(number, 1)))
    return next(int(step * unit) for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= number)


def bars(points: Sequence[Point], spark: bool = False) -> Bars:
    above = max((point.positive + point.neutral for point in points), default=0)
    below = max((point.negative for point in points), default=0)
    if spark:
        above = below = max(above, below, _SPARK_FLOOR)
    else:
        above, below = round_up(max(above, below // 3)), round_up(max(below, above // 3))
    unit = 100 / (above + below)
    axis = above * unit

    def path(spans: Iterable[tuple[int, int]]) -> str:
        return "".join(
            f"M{x}.14 {axis - base * unit:.1f}h.72v{-height * unit:.2f}h-.72z"
            for x, (base, height) in enumerate(spans)
            if height
        )

    return Bars(
        negative=path((0, -point.negative) for point in points),
        neutral=path((point.positive, point.neutral) for point in points),
        positive=path((0, point.positive) for point in points),
        axis=round(axis, 1),
        above=above,
        below=below,
    )


def reach(series: Iterable[Sequence[Point]]) -> float:
    """How far from zero the axis of mean scores must go."""
    furthest = max((abs(point.mean_score or 0) for points in series for point in points), default=0)
    return next((limit for limit in (0.25, 0.5, 0.75) if furthest <= limit), 1)


def curve(points: Sequence[Point], limit: float) -> Curve:
    """The mean score. The line passes over periods without news, and a dot marks each that had some."""
    places = [
        f"{x}.5 {50 - 50 * point.mean_score / limit:.1f}"
        for x, point in enumerate(points)
        if point.mean_score is not None
    ]
    return Curve("M" + "L".join(places) if places else "", "".join(f"M{place}h0" for place in places))


def ticks(count: int) -> range:
    """Which points get a label: at most seven (a week's days), counted back from near the end."""
    stride = max(1, math.ceil(count / 7))
    return range(count - 1 - stride // 2, -1, -stride)
