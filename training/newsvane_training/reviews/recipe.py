"""From a data folder to the bundled review model. Each stage is kept, so a second run resumes."""

import logging
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from newsvane.model import LABELS
from newsvane.model.bigru import COLUMNS
from newsvane.model.predictions import Floats, Ints
from newsvane_training.bigru import Example, Network, Schedule, Shape, calibrate, export, fit
from newsvane_training.bigru.fitting import logits_of
from newsvane_training.classic.linear import Baseline
from newsvane_training.evaluation import measures
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split
from newsvane_training.outputs import CHECKPOINT
from newsvane_training.reviews import lessons
from newsvane_training.reviews.sets import public_sets
from newsvane_training.reviews.words import Words, known_words
from newsvane_training.training import example_of, settled_torch

SHAPE = Shape(summed=True)
SCHEDULE = Schedule(epochs=3, batch=96, rate=3e-3, table_rate=0.2, damping=0.05, muon=True)
_VECTORS, _LEANING = 0.25, 2.5  # How much of each a word starts with.
log = logging.getLogger(__name__)


def _prepare(sets: Mapping[str, Split], words: Words) -> tuple[Network, list[Example]]:
    rng, teachers = random.Random(0), [course.teacher(sets, words) for course in lessons.COURSES]
    # What the teachers know of single words is handed over at once, which passages would take long to do.
    leanings = _LEANING * np.column_stack([words.leanings(), *(teacher.leanings() for teacher in teachers)])
    network = Network.new(words.spellings, SHAPE, np.column_stack([_VECTORS * words.vectors, leanings]))
    network.dropout, network.word_dropout = 0.1, 0.03
    public = lessons.of_public_sets(sets, teachers, rng)
    return network, public + lessons.of_other_languages(sets, rng) + lessons.of_stars(words)


def _merits(rows: Sequence[Labelled], given: Ints) -> Floats:
    found = measures.figures(np.array([LABELS.index(row.label) for row in rows]), given)
    return np.array([found.accuracy.value, found.macro_f1.value], np.float32)


@torch.no_grad()
def _place_neutral(network: Network, sets: Sequence[Split]) -> None:
    """More neutral answers raise macro F1 and lower accuracy. Make the lesser lead over an SVM largest."""
    shifts, neutral = np.linspace(-1.5, 1.5, 61), LABELS.index("neutral")
    leads = []
    for train, dev, _ in sets:
        theirs = Baseline("svm", stop_words=False).predict("tf-idf", train, [row.text for row in dev])
        bar = _merits(dev, np.array([LABELS.index(label) for label in theirs]))
        logits = logits_of(network, network.encode([example_of(row) for row in dev]))[:, COLUMNS["tone"]]
        given = ((logits.numpy() + shift * np.eye(len(LABELS))[neutral]).argmax(1) for shift in shifts)
        leads.append([(_merits(dev, labels) - bar).min() * len(dev) ** 0.5 for labels in given])
    network.heads.bias[COLUMNS["tone"].start + neutral] += shifts[np.sum(leads, 0).argmax()]


@settled_torch()
def reproduce(data: Path, out: Path, work: Path) -> str:
    """Write the model to `out`, and return its name."""
    sets = public_sets(data)
    work.mkdir(parents=True, exist_ok=True)
    log.info("reading each word with two transformers")
    words = known_words(data, sets, work)
    # The only real English is scarce, and its two classes say nothing of where neutral lies.
    train, dev, test = sets["polarity_v2"]
    sets["polarity_v2"] = Split(train + dev, [], test)
    network, examples = _prepare(sets, words)
    log.info("training on %d texts", len(examples))
    fit(network, examples, (), SCHEDULE, work / CHECKPOINT)
    calibrate(network, [example_of(row) for parts in sets.values() for row in parts.dev])
    _place_neutral(network, [parts for parts in sets.values() if parts.dev])
    return export(network, out)
