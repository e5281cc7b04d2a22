"""Tells a company from the word, person or place of the same name, by its context.

It asks two questions. Is this a name at all, where any word would have a capital? And is that name a company?
"""

from functools import cache
from itertools import repeat
from math import exp
from operator import mul

import msgspec
from msgspec import Struct

from newsvane.watchlist.context import Context
from newsvane.watchlist.vocabulary import FOLDER, Usage

JUDGE_FILE = FOLDER / "judge.msgpack"
UNIT = 0.02
"""Of the tables' log odds."""

_LEAST_PRIOR = -1.5  # Someone watches a company of this name, however rarely the news has meant one by it.
_ZEROS = repeat(0)

Clues = tuple[float, ...]


def topic_weight(words: int) -> float:
    return float(1.5 / max(words, 1) ** 0.5)


class Judge(Struct):
    """The tables hold log odds: `naming` for a name against a word, the others for a company against a name.

    `as_name` and `as_company` weigh each question's clues, and `least` is the likelihood that a match needs.
    """

    naming: dict[str, int]
    near: dict[str, int]
    topic: dict[str, int]
    as_name: tuple[float, ...] = ()
    as_company: tuple[float, ...] = ()
    least: float = 0.5

    def clues(self, usage: Usage, context: Context) -> tuple[Clues, Clues]:
        """For each question. The first has none where the writer chose the capital."""
        prior, forced = max(usage.company, _LEAST_PRIOR), context.forced
        near = UNIT * sum(map(self.near.get, context.near, _ZEROS))
        topic = UNIT * sum(map(self.topic.get, context.words, _ZEROS)) * topic_weight(len(context.words))
        phrase = min(map(usage.phrases.get, context.phrases, _ZEROS))
        company = 1, near, topic, prior, 0 if forced else usage.capital, phrase, context.after_name
        if not forced:
            return (), company
        naming = UNIT * sum(map(self.naming.get, context.near, _ZEROS))
        return (1, naming, topic, prior, usage.capital), company

    def is_company(self, usage: Usage, context: Context) -> bool:
        name, company = self.clues(usage, context)
        against = 1 + exp(-sum(map(mul, company, self.as_company)))
        if name:
            against *= 1 + exp(-sum(map(mul, name, self.as_name)))
        return against * self.least <= 1


@cache
def bundled_judge() -> Judge:
    return msgspec.msgpack.decode(JUDGE_FILE.read_bytes(), type=Judge)
