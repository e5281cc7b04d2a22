"""One thing that a model should answer, and how a rating becomes a label."""

from dataclasses import dataclass
from typing import Literal

from newsvane.records import Gravity, Label, Risk

Part = Literal["train", "dev", "test"]


@dataclass(frozen=True, slots=True)
class Labelled:
    """The label of a text or, with a span, of the company named there."""

    text: str
    label: Label
    span: tuple[int, int] | None = None
    risk: Risk | None = None
    gravity: Gravity | None = None
    lang: str | None = None
    rating: float | None = None
    part: Part | None = None
    fold: str | None = None


@dataclass(frozen=True)
class Ratings:
    """Where on its scale, from 0 to 1, a rating stops being neutral. `scale` is for rows without one.

    A row's own label holds over its rating, unless `overrule` is set.
    """

    negative_below: float = 0.25
    positive_above: float = 0.75
    scale: tuple[float, float] | None = None
    overrule: bool = False

    def label(self, rating: float, low: float | None = None, high: float | None = None) -> Label:
        """Raises ValueError, with the reason, for a rating that has no place on a scale."""
        fallback = self.scale or (1, None)  # schema.org's worstRating is 1 unless given
        low, high = fallback[0] if low is None else low, fallback[1] if high is None else high
        if high is None:
            raise ValueError(
                "has a rating without a scale. Add rating_min and rating_max, or give --scale 1 5"
            )
        if not (low <= rating <= high and 0 < high - low < float("inf")):
            raise ValueError(f"has the rating {rating:g}, which is not on a scale from {low:g} to {high:g}")
        place = round((rating - low) / (high - low), 9)
        if place < self.negative_below:
            return "negative"
        return "positive" if place > self.positive_above else "neutral"
