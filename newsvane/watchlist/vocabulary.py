"""The ordinary words of Dutch, English and French: those that the news writes in lower case."""

from functools import cache
from pathlib import Path

WORDS_FILE = Path(__file__).parent / "ordinary_words.txt"


@cache
def _words() -> frozenset[str]:
    return frozenset(WORDS_FILE.read_text("utf-8").split())


def is_ordinary(word: str) -> bool:
    """Whether this folded word has a meaning besides being a name."""
    return len(word) == 1 or word.isdigit() or word in _words()
