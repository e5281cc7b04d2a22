"""What labels the parts of reviews, and the Dutch and English words that no review set has."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from newsvane.model.predictions import LABELS, Floats
from newsvane.model.rows import groups
from newsvane.model.tokens import tokenise
from newsvane_training.bigru.network import SUM_RISE, SUM_START
from newsvane_training.labelled.rows import Labelled
from newsvane_training.precision import quickest_floats

STARS = "nlptown/bert-base-multilingual-uncased-sentiment"
_COLUMNS = 1 << 22


def _counts(texts: Sequence[str]) -> Any:
    """Roots of the counts of words and word pairs, later ones weighing more, as in the network's sum."""
    tokens = tokenise(texts)
    lengths = np.diff(tokens.first)
    text = np.arange(len(texts)).repeat(lengths)
    places = np.arange(len(text)) - tokens.first[text]
    pairs = (tokens.keys + np.uint64(1)) * np.uint64(1_000_003) + np.roll(tokens.keys, 1)
    keys = np.concatenate([tokens.keys, pairs[places > 0]])
    columns = (keys >> np.uint64(20)).astype(np.int64) % _COLUMNS
    weights = SUM_START + SUM_RISE * (places + 1) / lengths[text]
    ends = np.concatenate([np.arange(len(text)), np.flatnonzero(places)])  # the last word of each key
    return sparse.csr_matrix((weights[ends], (text[ends], columns)), (len(texts), _COLUMNS)).sqrt()


class LinearTeacher:
    """Logistic regression on features scaled by their Naive Bayes log-ratio (Wang and Manning, 2012).

    On a few thousand reviews it beats a GRU that learns from the labels alone. A text's sum of `known`,
    a vector for each of `words`, lets it judge the words that its rows seldom show.
    """

    def __init__(
        self,
        rows: Sequence[Labelled],
        weights: Sequence[float],
        strength: float,
        words: Sequence[str],
        known: Floats,
    ) -> None:
        labels = np.array([LABELS.index(row.label) for row in rows])
        counts = _counts([row.text for row in rows])
        self._words, self._known = _counts(words).indices, known
        self._kept = np.flatnonzero(counts.getnnz(0) >= 3)
        ends = (counts[labels == LABELS.index(end)] for end in ("negative", "positive"))
        bad, good = (end.getnnz(0)[self._kept] + 1 for end in ends)
        self._scale = np.sqrt(np.abs(np.log(good / good.sum() * bad.sum() / bad)) + 0.05)
        self._model = LogisticRegression(C=strength, max_iter=300).fit(
            self._features(counts), labels, weights
        )

    def _features(self, counts: Any) -> Any:
        own = normalize(counts[:, self._kept] @ sparse.diags(self._scale))
        return sparse.hstack([own, normalize(counts[:, self._words]) @ self._known], format="csr")

    def __call__(self, texts: Sequence[str]) -> Floats:
        tones = np.zeros((len(texts), len(LABELS)), np.float32)
        tones[:, self._model.classes_] = self._model.predict_proba(self._features(_counts(texts)))
        return tones

    def leanings(self) -> Floats:
        """How far each of `words` alone leans to positive, scaled to a mean square of 1."""
        weights = self._model.coef_[-1] - self._model.coef_[0] * (len(self._model.coef_) > 1)
        own = np.zeros(_COLUMNS)
        own[self._kept] = self._scale * weights[: len(self._kept)]
        # Scaling shortens the vector of counts, by about this much, before it is normalised.
        alone = own[self._words] / np.median(self._scale) + self._known @ weights[len(self._kept) :]
        leanings: Floats = (alone / alone.std()).astype(np.float32)
        return leanings


@torch.no_grad()
def star_teacher(texts: Sequence[str]) -> Floats:
    """The tones that a BERT trained on product reviews gives: 1 or 2 stars, 3 stars, 4 or 5 stars."""
    tokenizer: Any = AutoTokenizer.from_pretrained(STARS)
    model: Any = AutoModelForSequenceClassification.from_pretrained(STARS).eval()
    pieces = tokenizer(list(texts), truncation=True)["input_ids"]
    stars = np.zeros((len(texts), 5), np.float32)
    with quickest_floats():
        for group in groups(np.array([len(ids) for ids in pieces]), 256, 1024, 0):
            stars[group] = model(torch.tensor([pieces[i] for i in group])).logits.float().softmax(1).numpy()
    return np.add.reduceat(stars, [0, 2, 3], axis=1)
