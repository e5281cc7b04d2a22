"""The words of Dutch, English and French that may be something else than a company, and how they are used.

They are ordinary words, and names that are mostly those of people or places.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

WORDS_FILE = Path(__file__).parent / "ordinary_words.txt"


class Usage(NamedTuple):
    """`lower`: the share of its uses inside a sentence that are in lower case.

    `company`: how much, from 0 to 1, the contexts of its capitalised uses are those of a company.
    """

    lower: float
    company: float


_LETTER_OR_NUMBER = Usage(0.9, 0.1)


def line_of(word: str, usage: Usage) -> str:
    """Each share is kept as the digit of its tenths."""
    return f"{word} {min(9, int(usage.lower * 10))}{min(9, int(usage.company * 10))}\n"


@cache
def _lines() -> list[str]:
    # Sorted, and searched as they are: a dict of them would take ten times as long to load.
    return WORDS_FILE.read_text("utf-8").splitlines()


def usage_of(word: str) -> Usage | None:
    """None for a folded word that is only ever a company's name, as far as is known."""
    if len(word) == 1 or word.isdigit():
        return _LETTER_OR_NUMBER
    lines = _lines()
    line = lines[min(bisect_left(lines, word + " "), len(lines) - 1)]
    return Usage((int(line[-2]) + 0.5) / 10, (int(line[-1]) + 0.5) / 10) if line[:-3] == word else None


def is_ordinary(word: str) -> bool:
    return usage_of(word) is not None
