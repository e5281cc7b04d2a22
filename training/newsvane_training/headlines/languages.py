"""Train the table that tells Dutch, English and French from other languages.

The three are real headlines. Other languages are words drawn by their frequency, from `wordfreq`.
Every language gets names mixed in, so that those count for nothing.

`python -m newsvane_training.headlines.languages DATA` writes the bundled table.
"""

import math
import random
import sys
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import wordfreq
from numpy.typing import NDArray

from newsvane.model.language import TABLE, UNIT
from newsvane.model.predictions import LANGUAGES
from newsvane.model.tokens import tokenise
from newsvane_training.headlines.data import COMPANY_SETS, Data, Row, names_in
from newsvane_training.headlines.linear import counted
from newsvane_training.headlines.measuring import MEASURED_SETS

ROWS = 1 << 18
_OTHER = LANGUAGES.index("other")
# Each language's share of the other languages: most for those that look like ours, or share our feeds.
_OTHERS = {"de": 6, "es": 3, "it": 3, "pt": 2} | dict.fromkeys(
    ("sv", "da", "nb", "pl", "ro", "ca", "tr", "id", "fi", "cs", "hu", "sh", "sk", "lt", "vi", "ru", "ar"), 1
)
_EACH = 50_000


def _drawn(language: str, count: int, rng: random.Random) -> list[str]:
    frequencies = dict(list(wordfreq.get_frequency_dict(language, "small").items())[:30_000])
    # Flattened, as headlines have fewer small words than prose has.
    weights = list(accumulate(frequency**0.85 for frequency in frequencies.values()))
    words = list(frequencies)
    return [" ".join(rng.choices(words, cum_weights=weights, k=rng.randint(3, 8))) for _ in range(count)]


def _is_in(language: str, text: str) -> bool:
    """Feeds mix languages, so a headline is not always in its feed's."""
    words = text.lower().split()

    def likelihood(candidate: str) -> float:
        frequencies = wordfreq.get_frequency_dict(candidate, "small")
        return sum(math.log(frequencies.get(word, 1e-7)) for word in words)

    return likelihood(language) + 2 >= max(map(likelihood, ("de", "es", "it", "pt", "en", "fr")))


def train(headlines: Sequence[Row], names: Sequence[str]) -> NDArray[np.int8]:
    rng = random.Random(0)
    rows = []
    for index, language in enumerate(LANGUAGES[:3]):
        real = [row["text"] for row in headlines if row["lang"] == language]
        texts = [text for text in rng.sample(real, min(len(real), _EACH)) if _is_in(language, text)]
        texts += _drawn(language, _EACH // 4, rng)
        rows += [(text, index) for text in texts]
    for language, share in _OTHERS.items():
        rows += [(text, _OTHER) for text in _drawn(language, share * _EACH // 12, rng)]
    # Chinese and Japanese have no spaces, and the tokeniser gives all their letters one code.
    rows += [("字" * rng.randint(3, 30), _OTHER) for _ in range(_EACH // 12)]
    rng.shuffle(rows)
    tokens = tokenise([" ".join([text, *rng.choices(names, k=rng.choice((0, 1, 1, 2)))]) for text, _ in rows])
    _, firsts, ids = np.unique(tokens.keys, return_index=True, return_inverse=True)
    features, counts = tokens.features(firsts)

    spelled = counted(features % ROWS, counts, ROWS)
    worded = counted(ids, np.diff(tokens.first), len(firsts))
    # A short word's own row learns faster than its n-grams do.
    pace = np.full((ROWS, 1), 0.04, np.float32)
    pace[features[counts.cumsum() - counts][counts < 8] % ROWS] = 0.25
    truth = np.eye(len(LANGUAGES), dtype=np.float32)[[index for _, index in rows]]
    table, squares = np.zeros((2, ROWS, len(LANGUAGES)), np.float32)
    for start in list(range(0, len(rows), 4096)) * 3:
        batch = worded[start : start + 4096]
        logits = batch @ (spelled @ table)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        gradient = spelled.T @ (batch.T @ (odds / odds.sum(1, keepdims=True) - truth[start : start + 4096]))
        squares += gradient**2
        table -= 2 * pace * gradient / np.sqrt(squares + 0.5)
    # Training soon gets other scripts right, and stops short of the clear evidence that "other" needs.
    runs, sizes = tokenise(["字" * size for size in range(2, 12)]).features(np.arange(10))
    table[runs[sizes.cumsum() - sizes] % ROWS, _OTHER] += 2
    quantised: NDArray[np.int8] = (table * UNIT).round().clip(-127, 127).astype(np.int8)
    return quantised


if __name__ == "__main__":
    data = Data(Path(sys.argv[1]))
    companies = sorted(set(names_in(data.labelled("train", *COMPANY_SETS, "invented", "sentfin"))))
    np.save(TABLE, train(data.unlabelled + data.labelled("train", *MEASURED_SETS), companies))
