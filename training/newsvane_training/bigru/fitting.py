"""The training loop: progress, early stopping, and checkpoints to resume from."""

import copy
import hashlib
import pickle
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor

from newsvane.errors import NewsvaneError
from newsvane.model.bigru import COLUMNS
from newsvane_training.bigru.examples import Example, Lessons
from newsvane_training.bigru.network import Learner, Network, Table
from newsvane_training.outputs import replacing

_DECAY = 0.02


@dataclass(frozen=True)
class Schedule:
    epochs: int = 8
    batch: int = 64
    rate: float = 4e-3  # of the dense weights; both rates fall to nothing over the epochs
    table_rate: float = 0.1
    damping: float = 0.01
    patience: int = 2  # epochs without a lower dev loss before stopping
    seed: int = 0
    muon: bool = False  # in place of AdamW for the inner matrices: a narrow network then fits more


@dataclass(frozen=True)
class Epoch:
    """Loss is over all heads; accuracy is of the tone's and the companies' labels."""

    number: int
    loss: float
    accuracy: float
    dev_loss: float | None
    dev_accuracy: float | None


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    surprises = torch.cat([logits[:, columns].log_softmax(1) for columns in COLUMNS.values()], 1)
    return -(surprises * targets).sum()


def _measure(logits: Tensor, targets: Tensor) -> tuple[float, float]:
    right = known = 0
    for columns in (COLUMNS["tone"], COLUMNS["company"]):
        asked = targets[:, columns].sum(1) > 0
        right += int((logits[asked, columns].argmax(1) == targets[asked, columns].argmax(1)).sum())
        known += int(asked.sum())
    return float(_loss(logits, targets) / targets.sum()), right / max(known, 1)


@torch.no_grad()
def logits_of(network: Learner, encoded: Lessons) -> Tensor:
    network.eval()
    logits = torch.zeros(encoded.targets.shape)
    for batch in encoded.batches(encoded.deal(256, np.random.default_rng(0))):
        logits[batch.chosen] = network(batch)
    return logits


def _optimisers(network: Learner, muon: bool) -> list[torch.optim.Optimizer]:
    others = dict(network.named_parameters())
    matrices = [name for name, p in others.items() if p.ndim == 2 and "heads" not in name]
    optimisers: list[torch.optim.Optimizer] = []
    if muon:
        inner = [others.pop(name) for name in matrices]
        optimisers.append(torch.optim.Muon(inner, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"))
    return [torch.optim.AdamW(others.values(), weight_decay=_DECAY, fused=True), *optimisers]


def _epoch(
    network: Learner,
    optimisers: Sequence[torch.optim.Optimizer],
    encoded: Lessons,
    schedule: Schedule,
    number: int,
) -> Tensor:
    # Seeded anew for each epoch, so that a resumed run equals an unbroken one.
    rng = np.random.default_rng([schedule.seed % 2**32, number])
    torch.manual_seed(int(rng.integers(2**32)))
    dealt = encoded.deal(schedule.batch, rng)
    seen = torch.zeros(encoded.targets.shape)
    console = Console(stderr=True)
    title = f"Epoch {number} of {schedule.epochs}"
    batches = track(
        encoded.batches(dealt),
        title,
        len(dealt),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    network.train()
    for step, batch in enumerate(batches):
        done = (number - 1 + (step + 0.5) / len(dealt)) / schedule.epochs
        share = min(done / 0.02, 1.0, (1 - done) / 0.7)
        logits = network(batch)
        network.zero_grad()
        _loss(logits, batch.targets).backward()  # type: ignore[no-untyped-call]
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate * share
            optimiser.step()
        for table in network.children():
            if isinstance(table, Table):
                table.learn(schedule.table_rate * share, schedule.damping)
        seen[batch.chosen] = logits.detach()
    return seen


def fit(
    network: Learner,
    train: Sequence[Example],
    dev: Sequence[Example] = (),
    schedule: Schedule | None = None,
    checkpoint: Path | None = None,
    on_epoch: Callable[[Epoch], None] | None = None,
) -> list[Epoch]:
    """Train in place, leaving the weights of the epoch with the lowest dev loss, or else the last.

    The checkpoint is written after each epoch. If it exists, training goes on from it.
    """
    if not train:
        raise NewsvaneError("There are no rows to train on.")
    schedule = schedule or Schedule()
    network.knows_companies |= any(example.span for example in train)
    encoded, held_out = network.encode(train), network.encode(dev)
    optimisers = _optimisers(network, schedule.muon)
    job = hashlib.sha256(
        repr((schedule, network.shape, [example.text for example in train])).encode()
        + encoded.targets.tobytes()
    ).hexdigest()
    history: list[Epoch] = []
    best = None
    if checkpoint and checkpoint.exists():
        try:
            saved = torch.load(checkpoint)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise NewsvaneError(f"The checkpoint {checkpoint} is damaged. Delete it.") from error
        if saved.get("job") != job:
            raise NewsvaneError(
                f"The checkpoint {checkpoint} is of other rows or settings. Delete it to start anew."
            )
        network.load_state_dict(saved["network"])
        for optimiser, kept in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(kept)
        history, best = [Epoch(**epoch) for epoch in saved["history"]], saved["best"]

    while len(history) < schedule.epochs and _since_best(history) < max(schedule.patience, 1):
        number = len(history) + 1
        seen = _epoch(network, optimisers, encoded, schedule, number)
        on_dev: tuple[float | None, float | None] = None, None
        if dev:
            on_dev = _measure(logits_of(network, held_out), torch.from_numpy(held_out.targets))
        history.append(Epoch(number, *_measure(seen, torch.from_numpy(encoded.targets)), *on_dev))
        if dev and _since_best(history) == 0:
            best = copy.deepcopy(network.state_dict())
        if checkpoint:
            state = {
                "network": network.state_dict(),
                "optimisers": [each.state_dict() for each in optimisers],
            }
            progress = {"job": job, "best": best, "history": [asdict(epoch) for epoch in history]}
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            with replacing(checkpoint) as part:
                torch.save(state | progress, part)
        if on_epoch:
            on_epoch(history[-1])
    if best:
        network.load_state_dict(best)
    network.eval()
    return history


def _since_best(history: Sequence[Epoch]) -> int:
    losses = [epoch.dev_loss for epoch in history if epoch.dev_loss is not None]
    return len(losses) - 1 - losses.index(min(losses)) if losses else 0


@torch.no_grad()
def calibrate(network: Network, dev: Sequence[Example]) -> None:
    """Scale each head by the temperature that best fits held-out rows. No label changes."""
    encoded = network.encode(dev)
    logits, targets = logits_of(network, encoded), torch.from_numpy(encoded.targets)
    scales = torch.logspace(-0.4, 0.4, 81)
    for columns in COLUMNS.values():
        if targets[:, columns].sum() > 0:
            fits = (logits[:, columns] * scales[:, None, None]).log_softmax(2) * targets[:, columns]
            scale = scales[fits.sum((1, 2)).argmax()]
            network.heads.weight[columns] *= scale
            network.heads.bias[columns] *= scale
