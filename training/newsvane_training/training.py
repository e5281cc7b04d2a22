"""Train one of the network recipes on labelled rows, into a model folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from newsvane.errors import NewsvaneError
from newsvane.model import GRAVITIES, LABELS, RISKS
from newsvane.model.bigru import COLUMNS
from newsvane_training import bigru
from newsvane_training.bigru import Epoch, Example, Schedule, one_hot
from newsvane_training.bigru.network import Learner
from newsvane_training.classic import export as classic
from newsvane_training.classic.networks import NEVER, BigruClassic, Classic, CnnLstm
from newsvane_training.evaluation.plots import plot_history
from newsvane_training.labelled.choosing import kind_of
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split
from newsvane_training.outputs import CHECKPOINT, HISTORY
from newsvane_training.rehearsal import rehearsal

_CLASSICS: dict[str, type[Classic]] = {"bigru-classic": BigruClassic, "cnn-lstm": CnnLstm}
_FROM_SCRATCH = Schedule(epochs=10, batch=32)
_CLASSIC = Schedule(epochs=6, batch=64, rate=3e-3)
# A trained network's dense weights serve every text, so they move little. Its word vectors may move more.
_FURTHER = Schedule(epochs=6, batch=32, rate=5e-4)
_LEAST_TO_CALIBRATE = 200
_NEUTRAL = [COLUMNS[head].start + LABELS.index("neutral") for head in ("tone", "company")]


@dataclass(frozen=True)
class Job:
    recipe: str
    out: Path
    start: Path | None = None  # a bigru's folder, to train it further
    classes: int | None = None
    epochs: int | None = None
    patience: int = 2
    seed: int = 0


def example_of(row: Labelled) -> Example:
    targets = {"company" if row.span else "tone": one_hot(LABELS, row.label)}
    if row.risk:
        targets["risk"] = one_hot(RISKS, row.risk)
    if row.gravity:
        targets["gravity"] = one_hot(GRAVITIES, row.gravity)
    return Example(row.text, targets, row.span)


@contextmanager
def settled_torch() -> Iterator[None]:
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)  # A recurrent step is too small to share, and a seed then gives one model.
    torch.set_flush_denormal(True)  # Gradients that fade over a long text are otherwise very slow.
    try:
        yield
    finally:
        torch.set_flush_denormal(False)  # It is the processor's setting, and holds for all other code too.


@settled_torch()
def train(job: Job, parts: Split, on_epoch: Callable[[Epoch], None] | None = None) -> str:
    """Goes on from the folder's checkpoint if it has one. Returns the model's name."""
    labels = [label for label in LABELS if any(row.label == label for row in parts.train)]
    if len(labels) < 2 and job.start is None:
        raise NewsvaneError(f"Every training row is {labels[0]}. A new model needs at least two labels.")
    examples, dev = ([example_of(row) for row in rows] for rows in (parts.train, parts.dev))
    network: Learner
    if job.recipe in _CLASSICS:
        network, schedule = (
            _CLASSICS[job.recipe]([row.text for row in parts.train], labels, job.seed),
            _CLASSIC,
        )
    elif job.start is None:
        network, schedule = _new_bigru(parts.train, job.seed), _FROM_SCRATCH
    else:
        network, schedule = _trained_bigru(job.start, parts.train), _FURTHER
        examples += rehearsal(job.start, network, parts)
    schedule = replace(schedule, epochs=job.epochs or schedule.epochs, patience=job.patience, seed=job.seed)
    history = bigru.fit(network, examples, dev, schedule, job.out / CHECKPOINT, on_epoch)
    plot_history(history, job.out / HISTORY)
    name = _export(network, dev, job)
    (job.out / CHECKPOINT).unlink()
    return name


def _new_bigru(rows: Sequence[Labelled], seed: int) -> bigru.Network:
    if all(row.span for row in rows):
        raise NewsvaneError(
            "These rows label only companies, so a new model would guess every headline's tone. "
            'Give some rows a "label" of their own, or start from the bundled model.'
        )
    words = bigru.vocabulary_of([row.text for row in rows])
    return bigru.Network.new(words, bigru.Shape(summed=kind_of(rows) == "reviews"), seed=seed)


@torch.no_grad()
def _trained_bigru(folder: Path, rows: Sequence[Labelled]) -> bigru.Network:
    network = bigru.load(folder)
    if not network.knows_companies and any(row.span for row in rows):
        raise NewsvaneError(f"The rows label companies, and the model in {folder} knows only the tone.")
    network.heads.bias[network.heads.bias == NEVER] = 0  # A model of two classes may learn the third.
    return network


@torch.no_grad()
def _export(network: Learner, dev: Sequence[Example], job: Job) -> str:
    if isinstance(network, Classic):
        return classic.export(network, job.out)
    assert isinstance(network, bigru.Network)
    if len(dev) >= _LEAST_TO_CALIBRATE:
        bigru.calibrate(network, dev)
    if job.classes == 2:
        network.heads.weight[_NEUTRAL], network.heads.bias[_NEUTRAL] = 0, NEVER
    return bigru.export(network, job.out)
