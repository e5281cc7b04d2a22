"""Learns the judge's tables and each word's usage. Labels spread from a word to its unlabelled uses."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from newsvane.watchlist.senses import UNIT, Judge
from newsvane.watchlist.vocabulary import Usage
from newsvane_training.homonyms.census import UNKNOWN, Census, Uses

Array = NDArray[Any]

_FUNCTION_WORDS = 150
_LEAST_USES = 3
_LEAST_WEIGHT = 0.12
# In log odds of a capital: a word above the first is a name, and one below the second is none.
_NAME, _WORD = 1.5, -1.5
_LABELLED_COUNTS_FOR = 4


class Learner:
    def __init__(self, census: Census, uses: Uses) -> None:
        self._census, self._uses = census, uses
        self._function_words = {word for word, _ in census.lower.most_common(_FUNCTION_WORDS)}
        self._labelled, self._company = uses.truth != UNKNOWN, uses.truth == 1
        self._capital = np.array([census.capital_odds(word) for word in uses.words])
        self._yes, self._no = self._by_word(self._company), self._by_word(uses.truth == 0)
        self._real = np.array([bool(word) for word in uses.words])[uses.word]
        self._content = np.array([word not in self._function_words for word in uses.words])[uses.word]
        self._pairs, self._pair_of = self._collocations()
        self._context = (uses.near + uses.topic).tocsr()

        self._naming, self._named = self._learn_naming()
        companies = (self._yes >= 2) & (self._yes >= 3 * self._no) & (self._capital > _NAME)
        others = (self._yes == 0) & ((self._no >= 2) | (self._capital < _WORD))
        _, _, prior = self._learn_companies(companies, others)
        # A second round also learns from the words on which the first one's answers agree.
        companies |= (prior > 1.2) & (self._capital > _NAME) & (self._by_word(self._named) >= 4)
        others |= (prior < -1.5) & (self._yes == 0)
        self._weights, self._likelihood, self._prior = self._learn_companies(companies, others)

    def judge(self) -> Judge:
        """With its tables, and not yet their weighing."""
        near = np.array(["_" in key for key in self._uses.keys])
        table, weights = self._table, self._weights
        return Judge(table(self._naming), table(weights * near), table(weights * ~near))

    def vocabulary(self, dictionary: set[str]) -> dict[str, Usage]:
        census, phrases, named = self._census, self._phrases(), self._by_word(self._named)
        places = {word: at for at, word in enumerate(self._uses.words)}
        words = {}
        for word in sorted({*dictionary, *census.lower, *filter(str.isalpha, places)}):
            at = places.get(word)
            yes, no, prior = (0, 0, 0.0) if at is None else (self._yes[at], self._no[at], self._prior[at])
            lower, capital = census.lower[word], census.capital_odds(word)
            written = lower >= 2 and capital < 3.5
            # Some companies write their own names in lower case, but those take no article.
            styled = yes and lower < 20 and word not in census.nouns
            ordinary = word in dictionary or (written and not styled) or (lower > 0 and len(word) <= 3)
            other = at is not None and named[at] >= 5 and (prior < -0.3 or no >= max(2, yes / 3))
            if word.isalpha() and (ordinary or other):
                words[word] = Usage(bool(ordinary), capital, prior, phrases.get(word, {}))
        return words

    def _learn_naming(self) -> tuple[Array, Array]:
        """The weights, and how likely each use is a name."""
        uses, capital = self._uses, self._capital[self._uses.word]
        names = (capital > _NAME) | self._company
        chosen = uses.forced & self._real & self._content & (names | (capital < _WORD))
        weights, bias = _fit(uses.near[chosen], names[chosen], None, 0.3)
        guess = expit(uses.near @ weights + bias + 0.7 * capital + 1)
        return weights, np.where(uses.forced & ~self._company, guess, 1)

    def _learn_companies(self, companies: Array, others: Array) -> tuple[Array, Array, Array]:
        """The weights, how likely each use is a company, and each word's log odds of being one."""
        word, labelled = self._uses.word, self._labelled
        names = (~self._uses.forced & self._content) | ((self._capital[word] > _NAME) & self._real)
        chosen = self._company | (names & (labelled | (companies | others)[word]))
        truth = np.where(labelled, self._company, companies[word])
        weights, bias = _fit(self._context[chosen], truth[chosen], np.where(labelled, 1, 0.4)[chosen], 0.4)
        return weights, *self._spread(self._context @ weights + bias + 0.5)

    def _spread(self, odds: Array) -> tuple[Array, Array]:
        word, labelled = self._uses.word, self._labelled
        # The many uses of one phrase, such as a cycling team's name, say little of the word's other uses.
        alike = np.where(self._pair_of >= 0, np.bincount(self._pair_of[self._pair_of >= 0])[self._pair_of], 1)
        counts = np.where(labelled, _LABELLED_COUNTS_FOR, 1) / alike.max(axis=1)
        prior = np.zeros(len(self._uses.words))
        for _ in range(3):
            likelihood = np.where(labelled, self._company, self._named * expit(odds + 0.6 * prior[word]))
            prior = logit(
                (self._by_word(likelihood * counts) + 1) / (self._by_word(self._named * counts) + 2)
            )
        return likelihood, prior

    def _collocations(self) -> tuple[list[tuple[str, str]], Array]:
        """The frequent pairs of a word and a telling phrase, and which of them each use has, or -1."""
        uses, width = self._uses, len(self._uses.keys)
        codes = uses.word[:, None].astype(np.int64) * width + uses.phrases
        distinct, which, counts = np.unique(codes.ravel(), return_inverse=True, return_counts=True)
        pairs: list[tuple[str, str]] = []
        places = np.full(len(distinct), -1)
        for at in np.flatnonzero(counts >= _LEAST_USES):
            word, phrase = uses.words[distinct[at] // width], uses.keys[distinct[at] % width]
            if phrase.isprintable() and not self._function_words.issuperset(re.findall(r"[^\W_]+", phrase)):
                places[at] = len(pairs)
                pairs.append((word, phrase))
        return pairs, places[which].reshape(codes.shape)

    def _phrases(self) -> dict[str, dict[str, float]]:
        """By word, the phrases whose uses, taken together, are not those of a company."""
        rows, columns = np.nonzero(self._pair_of >= 0)
        pairs = self._pair_of[rows, columns]
        odds = logit((np.bincount(pairs, self._likelihood[rows]) + 1) / (np.bincount(pairs) + 2))
        phrases: dict[str, dict[str, float]] = defaultdict(dict)
        for (word, phrase), against in zip(self._pairs, odds.tolist(), strict=True):
            if against < -0.7:
                phrases[word][phrase] = against
        return phrases

    def _by_word(self, values: Array) -> Array:
        return np.bincount(self._uses.word, values, len(self._uses.words))

    def _table(self, weights: Array) -> dict[str, int]:
        kept = np.flatnonzero(abs(weights) >= _LEAST_WEIGHT)
        return dict(sorted((self._uses.keys[at], round(weights[at] / UNIT)) for at in kept))


def _fit(rows: Any, truth: Array, counts: Array | None, strength: float) -> tuple[Array, float]:
    """Logistic regression on the columns that are not rare."""
    common = np.bincount(rows.indices, minlength=rows.shape[1]) >= 2
    model = LogisticRegression(C=strength, solver="liblinear", dual=True, tol=0.3, random_state=0)
    model.fit(rows[:, common], truth, counts)
    weights = np.zeros(rows.shape[1])
    weights[common] = model.coef_[0]
    return weights, float(model.intercept_[0])
