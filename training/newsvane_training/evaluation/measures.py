"""Figures from class numbers and probabilities, each with its 95% interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newsvane.model.predictions import LABELS, Floats, Ints

_Z, _DRAWS, _BINS = 1.96, 2000, 10
_CLASSES = len(LABELS)
Measure = Callable[[Ints], NDArray[np.float64]]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def _estimate(*figures: float) -> Estimate:
    return Estimate(*(round(float(figure), 4) for figure in figures))


@dataclass(frozen=True)
class ClassFigures:
    """A figure is None where it would divide by zero."""

    rows: int
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None


@dataclass(frozen=True)
class Figures:
    rows: int
    accuracy: Estimate
    macro_f1: Estimate
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]  # [true label][given label]


@dataclass(frozen=True)
class Bin:
    rows: int
    confidence: float
    accuracy: float


def _wilson(hits: int, tries: int) -> tuple[float, float, float]:
    middle = (hits + _Z**2 / 2) / (tries + _Z**2)
    spread = _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return hits / tries, max(middle - spread, 0), middle + spread


def accuracy(confusions: Ints) -> NDArray[np.float64]:
    return np.asarray(confusions.trace(0, -2, -1) / confusions.sum((-2, -1)))


def macro_f1(confusions: Ints) -> NDArray[np.float64]:
    """Over the labels that are true of some row. To give another label is still an error."""
    true, given = confusions.sum(-1), confusions.sum(-2)
    f1 = 2 * confusions.diagonal(0, -2, -1) / np.maximum(true + given, 1)
    return np.asarray(f1.sum(-1) / (true > 0).sum(-1))


def _table(*columns: Ints) -> Ints:
    shape = (_CLASSES,) * len(columns)
    return np.bincount(np.ravel_multi_index(columns, shape), minlength=math.prod(shape)).reshape(shape)


def _bootstrap(measure: Measure, table: Ints) -> Estimate:
    """To draw rows again is to draw the table's cells again, which costs the same for any number of rows."""
    draws = np.random.default_rng(0).multinomial(table.sum(), table.ravel() / table.sum(), _DRAWS)
    low, high = np.quantile(measure(draws.reshape(-1, *table.shape)), [0.025, 0.975])
    return _estimate(float(measure(table)), low, high)


def _of_class(hits: int, true: int, given: int) -> ClassFigures:
    # F1 rises with the share of hits among the rows that are true or given, and takes its interval.
    either = true + given - hits
    return ClassFigures(
        rows=true,
        precision=_estimate(*_wilson(hits, given)) if given else None,
        recall=_estimate(*_wilson(hits, true)) if true else None,
        f1=_estimate(*(2 * share / (1 + share) for share in _wilson(hits, either))) if either else None,
    )


def figures(truth: Ints, given: Ints) -> Figures:
    table = _table(truth, given)
    counts = zip(table.diagonal().tolist(), table.sum(1).tolist(), table.sum(0).tolist(), strict=True)
    return Figures(
        rows=len(truth),
        accuracy=_estimate(*_wilson(int(table.trace()), len(truth))),
        macro_f1=_bootstrap(macro_f1, table),
        classes={label: _of_class(*count) for label, count in zip(LABELS, counts, strict=True)},
        confusion=table.tolist(),
    )


def gain(measure: Measure, truth: Ints, first: Ints, second: Ints) -> Estimate:
    """How much better the second model's labels are than the first's, on the same rows."""
    return _bootstrap(lambda t: measure(t.sum(-2)) - measure(t.sum(-1)), _table(truth, first, second))


def calibration(probabilities: Floats, truth: Ints) -> tuple[float, list[Bin]]:
    """The expected calibration error, and the filled ones of its ten bins of equal width."""
    confidence, right = probabilities.max(1), probabilities.argmax(1) == truth
    places = (confidence * _BINS).astype(int).clip(0, _BINS - 1)
    bins = [
        Bin(
            int(inside.sum()),
            round(float(confidence[inside].mean()), 4),
            round(float(right[inside].mean()), 4),
        )
        for inside in (places == place for place in np.unique(places))
    ]
    return round(sum(each.rows * abs(each.confidence - each.accuracy) for each in bins) / len(truth), 4), bins
