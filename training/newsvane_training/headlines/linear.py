"""The teacher's partner in the vote: logistic regression on TF-IDF of words, n-grams and word pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from newsvane.model.predictions import Floats, Ints, Span
from newsvane.model.rows import Rows
from newsvane.model.tokens import tokenise

_COLUMNS = 1 << 18


def counted(columns: Ints, sizes: Ints, width: int) -> sparse.csr_array:
    """A matrix whose rows count their share of `columns`."""
    ones = np.ones(len(columns), np.float32)
    bounds = np.append(0, sizes.cumsum()).astype(np.int32)
    return sparse.csr_array((ones, columns.astype(np.int32), bounds), shape=(len(sizes), width))


def features(texts: Sequence[str], spans: Sequence[Span]) -> sparse.csr_array:
    """Counts for each text and then each span, of n-grams, pairs, and words by their side of the mask."""
    tokens = tokenise(texts)
    rows = Rows.of(tokens, spans)
    _, firsts, ids = np.unique(tokens.keys, return_index=True, return_inverse=True)
    hashes, counts = tokens.features(firsts)
    spelled = counted(hashes % _COLUMNS, np.append(counts, 0), _COLUMNS)
    grams = counted(np.append(ids, len(firsts))[rows.places], rows.lengths, len(firsts) + 1) @ spelled

    keys = (np.append(tokens.keys, np.uint64(2**63))[rows.places] >> np.uint64(40)).astype(np.int64)
    steps = np.arange(len(keys)) - rows.first.repeat(rows.lengths)
    side = np.digitize(steps - rows.read_at.repeat(rows.lengths), (-3, 0, 4))
    pairs = keys * 31 + np.roll(keys, 1) * (steps > 0)
    placed = (counted(values % _COLUMNS, rows.lengths, _COLUMNS) for values in (pairs, keys * 5 + side))
    return sparse.hstack([grams * 0.5, *placed], format="csr")


class Linear:
    def __init__(self, counts: sparse.csr_array, classes: Ints) -> None:
        """Learn from the rows whose class is not -1."""
        counts, classes = counts[classes >= 0], classes[classes >= 0]
        self._used = np.flatnonzero(np.bincount(counts.indices, minlength=counts.shape[1]) >= 2)
        self._weigh = TfidfTransformer()
        weighed = self._weigh.fit_transform(counts[:, self._used])
        self._model = LogisticRegression(C=10, solver="newton-cg", tol=1e-5).fit(weighed, classes)

    def log_probabilities(self, counts: sparse.csr_array) -> Floats:
        answer: Floats = self._model.predict_log_proba(self._weigh.transform(counts[:, self._used]))
        return answer.astype(np.float32)
