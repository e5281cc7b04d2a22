"""Naive Bayes and a linear SVM, on word counts and on TF-IDF, measured by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from newsvane.errors import NewsvaneError
from newsvane_training.labelled.rows import Labelled

_COUNTED_WORDS = 4000  # the commonest


@dataclass(frozen=True)
class Validated:
    """Means over the folds, and the accuracy's standard deviation between them."""

    recipe: str
    features: str
    folds: int
    rows: int
    accuracy: float
    deviation: float
    macro_f1: float


class Baseline:
    """Keeps each text's words, since every fold reads the same texts."""

    def __init__(self, recipe: str, stop_words: bool = True) -> None:
        self._recipe = recipe
        self._words = cache(CountVectorizer(stop_words="english" if stop_words else None).build_analyzer())

    def predict(self, features: str, train: Sequence[Labelled], texts: Sequence[str]) -> list[str]:
        """Labels for `texts`, by a model whose vocabulary and weights come from `train` alone."""
        vectoriser: Any = (
            CountVectorizer(analyzer=self._words, max_features=_COUNTED_WORDS)
            if features == "counts"
            else TfidfVectorizer(analyzer=self._words, min_df=5, max_df=0.8, sublinear_tf=True)
        )
        try:
            matrix = vectoriser.fit_transform([row.text for row in train])
        except ValueError as error:
            raise NewsvaneError(
                f"These rows leave no words for {features}. Stop words are left out, and TF-IDF keeps only "
                "words that are in at least 5 texts and at most 80% of them. Give more rows."
            ) from error
        model = LinearSVC(random_state=0, max_iter=5000) if self._recipe == "svm" else MultinomialNB()
        return list(model.fit(matrix, [row.label for row in train]).predict(vectoriser.transform(texts)))


def cross_validate(recipe: str, folds: Sequence[Sequence[Labelled]]) -> Iterator[Validated]:
    if len(folds) < 2:
        raise NewsvaneError("Cross-validation needs at least two folds, and these rows make one.")
    baseline = Baseline(recipe)
    for features in ("counts", "tf-idf"):
        accuracies, f1s = [], []
        for held in folds:
            train = [row for fold in folds if fold is not held for row in fold]
            if len({row.label for row in train}) < 2:
                raise NewsvaneError("A fold leaves fewer than two labels to learn from. Give more rows.")
            truth = [row.label for row in held]
            given = baseline.predict(features, train, [row.text for row in held])
            accuracies.append(float(accuracy_score(truth, given)))
            f1s.append(float(f1_score(truth, given, labels=sorted(set(truth)), average="macro")))
        figures = (round(figure, 4) for figure in (fmean(accuracies), stdev(accuracies), fmean(f1s)))
        yield Validated(recipe, features, len(folds), sum(map(len, folds)), *figures)
