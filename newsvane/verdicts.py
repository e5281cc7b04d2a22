"""Turns a model's probabilities into the labels and scores of records."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsvane.config.entries import Correction
from newsvane.model import GRAVITIES, LABELS, LANGUAGES, RISKS, Predictions
from newsvane.records import Gravity, Label, Probabilities, Risk, Verdict

Judgement = tuple[Label, float, Probabilities]

_LABELS = np.array(LABELS, dtype=object)
_UNDETERMINED = "und"
_DETECTED = [(_UNDETERMINED, True) if name == "other" else (name, False) for name in LANGUAGES]
_READ = {name for name, foreign in _DETECTED if not foreign}


def judgements(probabilities: NDArray[np.float32]) -> Iterator[Judgement]:
    rounded = probabilities.astype(np.float64).round(4)
    scores = (rounded[:, 2] - rounded[:, 0]).round(4)
    labels = _LABELS[probabilities.argmax(axis=1)].tolist()
    return zip(labels, scores.tolist(), map(Probabilities, *rounded.T.tolist()), strict=True)


def harms(predictions: Predictions) -> Iterator[tuple[Risk, Gravity]]:
    """For each company, the risk and gravity that hold if its news is negative."""
    risks, gravities = predictions.risk.argmax(axis=1).tolist(), predictions.gravity.argmax(axis=1).tolist()
    pairs = ((RISKS[risk], GRAVITIES[gravity]) for risk, gravity in zip(risks, gravities, strict=True))
    return cast(Iterator[tuple[Risk, Gravity]], pairs)


def language(supplied: str | None, detected: int) -> tuple[str, bool]:
    """The record's language, and whether the model cannot read it. Either witness suffices for that."""
    found = _DETECTED[detected]
    if not supplied or supplied == found[0]:
        return found
    code = supplied.strip().lower().replace("_", "-").partition("-")[0]
    if len(code) != 2:  # A name, or a longer code: the text itself is the better guide.
        return found
    return code, found[1] or code not in _READ


def corrected(verdict: Verdict, correction: Correction, risk: Risk) -> Verdict:
    label = correction.label
    certain = Probabilities(*(float(label == name) for name in LABELS))
    negative = label == "negative"
    return replace(
        verdict,
        label=label,
        score=certain.positive - certain.negative,
        probabilities=certain,
        risk=risk if negative else None,
        gravity=(correction.gravity or verdict.gravity or "material") if negative else None,
    )
