"""A text's language, from evidence that each word's spelling gives. All models share one table."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsvane.model.folder import BUNDLED
from newsvane.model.predictions import LANGUAGES, Ints
from newsvane.model.tokens import tokenise

TABLE = BUNDLED / "languages.npy"
UNIT = 32  # table units in one unit of log-odds
# To call a text "other" silences its alert, so that takes clear evidence.
_PRIOR = np.array([0, 1, 0, -3 * UNIT])


@cache
def _table() -> NDArray[np.int8]:
    table: NDArray[np.int8] = np.load(TABLE)
    return table


def evidence(features: Ints, counts: Ints) -> NDArray[np.int32]:
    """For each word, its log-odds of each language."""
    rows = _table().take(features % len(_table()), axis=0)
    return np.add.reduceat(rows, counts.cumsum() - counts, dtype=np.int32)


def decide(by_word: NDArray[np.int32], first: Ints) -> Ints:
    """Each text's index in LANGUAGES. A text without words counts as English."""
    totals = np.zeros((len(first) - 1, len(LANGUAGES)), np.int64)
    worded = first[:-1] < first[1:]
    totals[worded] = np.add.reduceat(by_word, first[:-1][worded], dtype=np.int32)
    languages: Ints = (totals + _PRIOR).argmax(1)
    return languages


def detect(texts: Sequence[str]) -> Ints:
    """The same answer for a caller that keeps no cache of words."""
    tokens = tokenise(texts)
    _, words, ids = np.unique(tokens.keys, return_index=True, return_inverse=True)
    return decide(evidence(*tokens.features(words))[ids], tokens.first)
