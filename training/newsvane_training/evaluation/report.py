"""Run models on labelled rows, and gather their figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from newsvane.model import LABELS, Model
from newsvane.model.predictions import Floats, Ints
from newsvane.verdicts import language
from newsvane_training.evaluation import measures
from newsvane_training.evaluation.measures import Bin, Estimate, Figures, accuracy, macro_f1
from newsvane_training.labelled.rows import Labelled

_BATCH = 512


@dataclass(frozen=True)
class Mistake:
    text: str
    company: str | None
    label: str
    given: str
    confidence: float


@dataclass(frozen=True)
class Gain:
    over: str
    accuracy: Estimate
    macro_f1: Estimate


@dataclass(frozen=True)
class Report:
    """One model on one kind of label. Each model after the first has its `gain` over the first."""

    model: str
    target: Literal["tone", "companies"]
    overall: Figures
    languages: dict[str, Figures]
    calibration_error: float
    calibration: list[Bin]
    errors: list[Mistake]
    gain: Gain | None


def answers(model: Model, rows: Sequence[Labelled], classes: int | None = None) -> tuple[Floats, list[str]]:
    """Each row's probabilities and language. With two classes, the model must choose between those."""
    probabilities, languages = np.empty((len(rows), len(LABELS)), np.float32), []
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        spans = [(i, *row.span) for i, row in enumerate(batch) if row.span]
        predictions = model.predict([row.text for row in batch], spans)
        probabilities[start : start + _BATCH] = predictions.tone
        probabilities[[start + span[0] for span in spans]] = predictions.company
        found = predictions.language.tolist()
        languages += [language(row.lang, code)[0] for row, code in zip(batch, found, strict=True)]
    if classes == 2:
        probabilities = probabilities.clip(1e-30) * np.array([1, 0, 1], np.float32)
        probabilities /= probabilities.sum(1, keepdims=True)
    return probabilities, languages


def _mistakes(rows: Sequence[Labelled], probabilities: Floats, most: int) -> list[Mistake]:
    """Those where the true label was thought least likely come first."""
    wrong = [(row, p) for row, p in zip(rows, probabilities, strict=True) if LABELS[p.argmax()] != row.label]
    wrong.sort(key=lambda pair: (pair[1][LABELS.index(pair[0].label)], -pair[1].max()))
    return [
        Mistake(
            row.text,
            row.text[slice(*row.span)] if row.span else None,
            row.label,
            LABELS[p.argmax()],
            round(float(p.max()), 4),
        )
        for row, p in wrong[:most]
    ]


def _reports(
    models: Sequence[Model], rows: Sequence[Labelled], classes: int | None, errors: int
) -> Iterator[Report]:
    truth = np.array([LABELS.index(row.label) for row in rows])
    answered = [answers(model, rows, classes) for model in models]
    first: Ints = answered[0][0].argmax(1)
    for place, (probabilities, languages) in enumerate(answered):
        given: Ints = probabilities.argmax(1)
        spoken = np.array(languages)
        gains = (measures.gain(measure, truth, first, given) for measure in (accuracy, macro_f1))
        error, bins = measures.calibration(probabilities, truth)
        yield Report(
            model=models[place].name,
            target="companies" if rows[0].span else "tone",
            overall=measures.figures(truth, given),
            languages={
                lang: measures.figures(truth[spoken == lang], given[spoken == lang])
                for lang in sorted(set(languages))
            },
            calibration_error=error,
            calibration=bins,
            errors=_mistakes(rows, probabilities, errors),
            gain=Gain(models[0].name, *gains) if place else None,
        )


def evaluate(
    models: Sequence[Model], rows: Sequence[Labelled], classes: int | None = None, errors: int = 10
) -> list[Report]:
    targets = [row for row in rows if not row.span], [row for row in rows if row.span]
    return [report for asked in targets if asked for report in _reports(models, asked, classes, errors)]
