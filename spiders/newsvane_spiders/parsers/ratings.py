"""Ratings as sites write them: "3,5", "8/10", "4 van de 5 sterren", "80%", "★★★★☆"."""

import re
from typing import NamedTuple

_NUMBER = r"(?:(?<![\w-])-)?\d{1,6}(?:[.,]\d+)?"
_RATING = re.compile(
    rf"({_NUMBER})\s*(?:(%)|(?:[^\W\d]+\s+)?(?:/|out of|of|van de|van|op|uit|sur)\s*({_NUMBER}))?", re.I
)


class Rating(NamedTuple):
    value: float | None = None
    worst: float | None = None
    best: float | None = None


def number(text: str | None) -> float | None:
    match = re.search(_NUMBER, text[:100]) if text else None
    return float(match[0].replace(",", ".")) if match else None


def read_rating(text: str | None, worst: float | None = None, best: float | None = None) -> Rating:
    """The scale is 1 to 5 unless stated, as in schema.org. A rating outside its scale is no rating."""
    text = (text or "")[:100]
    if match := _RATING.search(text):
        value = number(match[1])
        best = 100 if match[2] else number(match[3]) or best
        worst = 0 if match[2] and worst is None else worst
    else:
        value = text.count("★") + text.count("⭐") or None
    if value is None:
        return Rating()
    if worst is None:
        worst = 1 if value >= 1 else 0
    if best is None:
        best = 5
    return (
        Rating(float(value), float(worst), float(best))
        if worst <= value <= best and worst < best
        else Rating()
    )
