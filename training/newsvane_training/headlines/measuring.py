"""The figures by which a headline model is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score

from newsvane.model import GRAVITIES, LABELS, RISKS, Predictions, Span
from newsvane.model.predictions import Ints
from newsvane_training.evaluation.measures import calibration
from newsvane_training.headlines.data import COMPANY_SETS, Row, entities

Predict = Callable[[list[str], list[Span]], Predictions]
MEASURED_SETS = (*COMPANY_SETS, "sentfin", "ecosent")


def texts_and_spans(rows: Sequence[Row]) -> tuple[list[str], list[Span]]:
    spans = [(i, e["start"], e["end"]) for i, row in enumerate(rows) for e in entities(row)]
    return [row["text"] for row in rows], spans


@dataclass(frozen=True)
class Truth:
    """Class numbers for each row and each name. Risk and gravity are -1 where no harm is labelled."""

    tone: Ints
    company: Ints
    risk: Ints
    gravity: Ints

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Truth":
        def numbers(names: Sequence[str], values: Sequence[str | None]) -> Ints:
            return np.array([names.index(value) if value else -1 for value in values], np.int64)

        harmed = [row if e["label"] == "negative" else {} for row in rows for e in entities(row)]
        return cls(
            numbers(LABELS, [row.get("label") for row in rows]),
            numbers(LABELS, [e["label"] for row in rows for e in entities(row)]),
            numbers(RISKS, [row.get("risk") for row in harmed]),
            numbers(GRAVITIES, [row.get("gravity") for row in harmed]),
        )


def figures(predict: Predict, sets: dict[str, list[Row]]) -> dict[str, float]:
    """Macro F1 over each set's names (accuracy of the tone if it has none), then the company sets pooled."""
    result = {}
    for name, rows in sets.items():
        answer, truth = predict(*texts_and_spans(rows)), Truth.of(rows)
        if len(truth.company):
            result[name] = float(f1_score(truth.company, answer.company.argmax(1), average="macro"))
        else:
            result[name] = float((answer.tone.argmax(1) == truth.tone).mean())
    rows = [row for name in COMPANY_SETS for row in sets[name]]
    answer, truth = predict(*texts_and_spans(rows)), Truth.of(rows)
    alerted, harmed = (answer.company.argmax(1) == 0) & (answer.gravity.argmax(1) > 0), truth.gravity >= 0
    return result | {
        "worth an alert": float(f1_score(truth.gravity > 0, alerted)),
        "tone": float(f1_score(truth.tone, answer.tone.argmax(1), average="macro")),
        "risk": float((answer.risk.argmax(1) == truth.risk)[harmed].mean()),
        "gravity": float((answer.gravity.argmax(1) == truth.gravity)[harmed].mean()),
        "calibration error, companies": calibration(answer.company, truth.company)[0],
        "calibration error, tone": calibration(answer.tone, truth.tone)[0],
    }
