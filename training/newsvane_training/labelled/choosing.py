"""What a job takes of the rows that it was given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Literal

from newsvane.errors import NewsvaneError
from newsvane.model.predictions import LABELS
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split, balanced, spelling, split

_LONGEST_HEADLINE = 150  # characters, on average


def kind_of(rows: Sequence[Labelled]) -> Literal["headlines", "reviews"]:
    """Which bundled model these rows are for."""
    if any(row.span for row in rows):
        return "headlines"
    rated = any(row.rating is not None for row in rows)
    return "reviews" if rated or fmean(len(row.text) for row in rows) > _LONGEST_HEADLINE else "headlines"


def in_classes(rows: Sequence[Labelled], classes: int | None) -> list[Labelled]:
    kept = [row for row in rows if classes != 2 or row.label != "neutral"]
    if rows and not kept:
        raise NewsvaneError("Every row is neutral, and two classes leave those out.")
    return kept


def tones(rows: Sequence[Labelled], recipe: str) -> list[Labelled]:
    """For a recipe that judges whole texts."""
    kept = [row for row in rows if not row.span]
    if not kept:
        raise NewsvaneError(
            f"{recipe} learns the label of a whole text, and these rows label only companies."
        )
    return kept


def parts_of(
    rows: Sequence[Labelled],
    corrections: Sequence[Labelled],
    dev: float,
    test: float,
    balance: bool,
    seed: int,
) -> Split:
    """Corrections are all learned. Only the training rows are balanced, so that figures stay true to life."""
    if dev + test >= 1:
        raise NewsvaneError("--dev and --test leave no rows to train on.")
    parts = split(rows, dev, test, seed)
    corrected = {spelling(row.text) for row in corrections}
    overruled = {(row.text, row.span) for row in corrections}
    train = [row for row in parts.train if (row.text, row.span) not in overruled]
    train = [*(balanced(train, seed) if balance else train), *corrections]
    if not train:
        raise NewsvaneError('There are no rows to train on: the "split" column holds all of them out.')
    return Split(
        [replace(row, part="train") for row in train],
        [replace(row, part="dev") for row in parts.dev if spelling(row.text) not in corrected],
        [replace(row, part="test") for row in parts.test if spelling(row.text) not in corrected],
    )


def summary(rows: Sequence[Labelled]) -> str:
    counts, companies = Counter[str](row.label for row in rows), sum(bool(row.span) for row in rows)
    line = ", ".join(f"{counts[label]:,} {label}" for label in LABELS)
    return line + (f" ({companies:,} of a company)" if companies else "")


def rating_summary(rows: Sequence[Labelled]) -> str:
    """Which ratings became which label, such as "1 negative, 2 to 4 neutral, 5 positive"."""
    said = []
    for label in LABELS:
        if ratings := [row.rating for row in rows if row.label == label and row.rating is not None]:
            low, high = min(ratings), max(ratings)
            said.append(f"{low:g} {label}" if low == high else f"{low:g} to {high:g} {label}")
    return ", ".join(said)
