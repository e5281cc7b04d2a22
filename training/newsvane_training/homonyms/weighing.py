"""Weighs the judge's clues, on labelled uses that its tables have not seen."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from newsvane.watchlist.context import Context
from newsvane.watchlist.senses import Judge
from newsvane.watchlist.vocabulary import Usage

Case = tuple[Usage, Context, bool]

_RECALL = 0.95
_SHRINKING = 0.2


def weighed(judge: Judge, cases: list[Case]) -> Judge:
    """The judge with the likeliest weights, and a threshold that keeps `_RECALL` of these companies."""
    clues = [judge.clues(usage, context) for usage, context, _ in cases]
    truth = np.array([is_company for _, _, is_company in cases])
    forced = np.array([bool(name) for name, _ in clues])
    names, companies = np.array([name for name, _ in clues if name]), np.array([each for _, each in clues])
    split = names.shape[1]

    def likelihood(weights: NDArray[Any]) -> NDArray[Any]:
        result: NDArray[Any] = expit(companies @ weights[split:])
        result[forced] *= expit(names @ weights[:split])
        return result

    def loss(weights: NDArray[Any]) -> float:
        right = np.where(truth, likelihood(weights), 1 - likelihood(weights))
        return float(_SHRINKING * weights @ weights - np.log(right + 1e-12).sum())

    weights = minimize(loss, np.zeros(split + companies.shape[1]), method="L-BFGS-B").x.round(3)
    least = round(float(np.quantile(likelihood(weights)[truth], 1 - _RECALL)), 3)
    listed = tuple(weights.tolist())
    return replace(judge, as_name=listed[:split], as_company=listed[split:], least=least)
