"""Train the BiGRU on labelled headlines and on what the vote made of others."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.metrics import f1_score

from newsvane.model.bigru import COLUMNS
from newsvane_training.bigru import Example, Network, Schedule, calibrate, fit
from newsvane_training.bigru.fitting import logits_of
from newsvane_training.headlines.data import COMPANY_SETS, HEADLINE_LABELS, VARIATIONS, Data, Row, names_in
from newsvane_training.headlines.examples import as_taught, examples_of, varied
from newsvane_training.headlines.measuring import MEASURED_SETS
from newsvane_training.headlines.patterns import drawn_from

PATTERNS = {"contests.txt": 120, "share_moves.txt": 200}  # rows from each pattern
log = logging.getLogger(__name__)


def examples(data: Data, taught: Sequence[Row]) -> list[Example]:
    """Each real labelled row as it is, and each taught or invented row in a variation."""
    rng = random.Random(0)
    names = sorted(set(names_in(data.labelled("train", *COMPANY_SETS, "invented"))))
    invented = data.invented(*HEADLINE_LABELS, *VARIATIONS)
    labelled = data.real(*HEADLINE_LABELS) + data.labelled("train", "sentfin", "ecosent", "finentity")
    labelled += data.labelled("train", "twitter_financial_news")[::3]
    labelled += [row for file, each in PATTERNS.items() for row in drawn_from(file, names, each, rng)]
    rows = [as_taught(row) for row in labelled] + [varied(row, names, rng) for row in taught]
    made = [example for row in rows for example in examples_of(row)]
    return made + [_doubted(e) for row in invented for e in examples_of(varied(as_taught(row), names, rng))]


def _doubted(example: Example) -> Example:
    """Invented news is more clear-cut than real news, and less often neutral. So it counts for less."""
    targets = {
        head: [0.9 * p + 0.1 * sum(shares) / len(shares) for p in shares]
        for head, shares in example.targets.items()
    }
    return replace(example, targets=targets, weight=0.5)


def train(network: Network, made: Sequence[Example], schedule: Schedule, data: Data) -> None:
    """Fit, then set on the dev rows how sure the model is and how readily it calls news material."""

    def dev(*sets: str) -> list[Example]:
        return [e for row in data.labelled("dev", *sets) for e in examples_of(as_taught(row))]

    everything = dev(*MEASURED_SETS)
    fit(network, made, everything, schedule, on_epoch=lambda epoch: log.info("student: %s", epoch))
    calibrate(network, everything)
    _serve_alerts(network, [example for example in dev(*COMPANY_SETS) if example.span])


@torch.no_grad()
def _serve_alerts(network: Network, dev: Sequence[Example]) -> None:
    """Shift "minor" so that the likeliest gravity gives the best F1 for "worth an alert".

    Unshifted, minor wins at 40% against 35% and 25%, though an alert is then the better guess.
    """
    encoded = network.encode(dev)
    logits = logits_of(network, encoded).numpy()
    worth = encoded.targets[:, COLUMNS["gravity"]][:, 1:].any(1)
    negative, gravity = logits[:, COLUMNS["company"]].argmax(1) == 0, logits[:, COLUMNS["gravity"]]
    shifts = np.linspace(-1.5, 1, 26)
    scores = [f1_score(worth, negative & (gravity[:, 0] + s < gravity[:, 1:].max(1))) for s in shifts]
    smoothed = np.convolve(scores, np.ones(7), "same")  # a lone peak would be noise
    network.heads.bias[COLUMNS["gravity"].start] += float(shifts[smoothed.argmax()])
