"""Deal rows into train, dev and test, so that no text is in two of them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from newsvane.folding import fold
from newsvane.identity import digest
from newsvane_training.labelled.rows import Labelled


class Split(NamedTuple):
    train: list[Labelled]
    dev: list[Labelled]
    test: list[Labelled]


def spelling(text: str) -> str:
    """What duplicates share: the letters and digits, whatever the capitals, accents and punctuation."""
    return fold(text).replace(" ", "") or text


def _duplicates(rows: Sequence[Labelled], seed: int) -> list[list[Labelled]]:
    """The rows of each text, in an order that depends on the seed and not on the file's."""
    groups: dict[str, list[Labelled]] = defaultdict(list)
    for row in rows:
        groups[digest(str(seed), spelling(row.text))].append(row)
    return [groups[key] for key in sorted(groups)]


def _by_label(groups: Sequence[list[Labelled]]) -> list[list[list[Labelled]]]:
    strata: dict[str, list[list[Labelled]]] = defaultdict(list)
    for group in groups:
        strata[min(row.label for row in group)].append(group)
    return [strata[label] for label in sorted(strata)]


def split(rows: Sequence[Labelled], dev: float = 0.1, test: float = 0.1, seed: int = 0) -> Split:
    """Rows keep the part that they bring. A part that none brings takes its share of each label.

    Of a text that the rows put in two parts, only the copies in the later part are kept.
    """
    parts = Split([], [], [])
    free = []
    for group in _duplicates(rows, seed):
        brought = {row.part for row in group}
        if "test" in brought:
            parts.test.extend(row for row in group if row.part == "test")
        elif "dev" in brought:
            parts.dev.extend(row for row in group if row.part == "dev")
        else:
            free.append(group)
    test, dev = 0 if parts.test else test, 0 if parts.dev else dev
    for groups in _by_label(free):
        tested = min(round(test * len(groups)), len(groups) - 1)
        held = min(tested + round(dev * len(groups)), len(groups) - 1)
        for place, group in enumerate(groups):
            (parts.test if place < tested else parts.dev if place < held else parts.train).extend(group)
    return parts


def folds(rows: Sequence[Labelled], count: int, seed: int = 0) -> list[list[Labelled]]:
    """The folds that the rows bring, or else `count` with each label spread evenly. Duplicates share one."""
    groups = [group for stratum in _by_label(_duplicates(rows, seed)) for group in stratum]
    brought = all(row.fold is not None for row in rows)
    dealt: dict[str | int | None, list[Labelled]] = defaultdict(list)
    for place, group in enumerate(groups):
        dealt[group[0].fold if brought else place % count].extend(group)
    return [dealt[name] for name in sorted(dealt, key=str)]


def balanced(rows: Sequence[Labelled], seed: int = 0) -> list[Labelled]:
    """As many rows of each label as the rarest has."""
    by_label: dict[str, list[Labelled]] = defaultdict(list)
    for row in rows:
        by_label[row.label].append(row)
    fewest, rng = min(map(len, by_label.values()), default=0), random.Random(seed)
    return [row for label in sorted(by_label) for row in rng.sample(by_label[label], fewest)]
