"""Invented headlines where real ones are too few: who wins from whom, and how small a share's move is."""

import random
import re
from collections.abc import Sequence

from newsvane_training.headlines.data import LABELS_FOLDER, Row

_CHOICE, _COMPANY = re.compile(r"\(([^()]*)\)"), re.compile(r"@([-+0])")
_LABELS = {"-": "negative", "0": "neutral", "+": "positive"}


def drawn_from(file: str, names: Sequence[str], each: int, rng: random.Random) -> list[Row]:
    """So many labelled rows from each pattern of a file."""
    rows: list[Row] = []
    harm: Row = {}
    for line in (LABELS_FOLDER / file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            harm = dict(zip(("risk", "gravity"), line.strip("[]").split(), strict=True))
        elif line and not line.startswith("#"):
            rows += [_drawn(line, names, rng) | harm for _ in range(each)]
    return rows


def _drawn(pattern: str, names: Sequence[str], rng: random.Random) -> Row:
    chosen = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), pattern)
    text, *rest = _COMPANY.split(" ".join(chosen.split()))
    found = []
    for sign, after in zip(rest[::2], rest[1::2], strict=True):
        name = rng.choice(names)
        found.append({"start": len(text), "end": len(text) + len(name), "label": _LABELS[sign]})
        text += name + after
    return {"text": text, "entities": found}
