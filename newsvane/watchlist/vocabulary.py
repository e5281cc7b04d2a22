"""The words of Dutch, English and French that may be something else than a company, and how they are used.

They are ordinary words, and names that are mostly those of people or places.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path

from msgspec import Struct

FOLDER = Path(__file__).parent.parent / "bundled" / "homonyms"
WORDS_FILE = FOLDER / "words.txt"


class Usage(Struct, frozen=True):
    """Log odds: of a `capital` inside a sentence, and that the word is a `company` where it is a name.

    `phrases` holds the latter for the phrases in which it is something else, such as "canal de _".
    An `ordinary` word is one that is also written in lower case.
    """

    ordinary: bool
    capital: float
    company: float
    phrases: dict[str, float] = {}

    @property
    def famous(self) -> bool:
        """Whether the news hardly ever means anything but the company."""
        return self.company >= 3.2 and self.capital >= 2.5 and not self.phrases


_LETTER_OR_NUMBER = Usage(True, -2, -1)


def line_of(word: str, usage: Usage) -> str:
    """Tabs part the fields, and the numbers are in tenths."""
    phrases = "".join(f"\t{phrase}\t{round(odds * 10)}" for phrase, odds in sorted(usage.phrases.items()))
    return f"{word}\t{usage.ordinary:d}\t{round(usage.capital * 10)}\t{round(usage.company * 10)}{phrases}\n"


@cache
def _lines() -> list[bytes]:
    # Sorted, and searched as they are: a dict of them would take ten times as long to load.
    return WORDS_FILE.read_bytes().split(b"\n")[:-1]


def usage_of(word: str) -> Usage | None:
    """None for a folded word that is only ever a company's name, as far as is known."""
    if len(word) == 1 or word.removesuffix("m").isdigit():  # 3M is also three million.
        return _LETTER_OR_NUMBER
    lines, key = _lines(), f"{word}\t".encode()
    line = lines[min(bisect_left(lines, key), len(lines) - 1)]
    if not line.startswith(key):
        return None
    _, ordinary, capital, company, *rest = line.decode().split("\t")
    phrases = {phrase: int(odds) / 10 for phrase, odds in zip(rest[::2], rest[1::2], strict=True)}
    return Usage(ordinary == "1", int(capital) / 10, int(company) / 10, phrases)


def is_ordinary(word: str) -> bool:
    usage = usage_of(word)
    return usage is not None and usage.ordinary
