"""A teacher: a transformer, fine-tuned to read every masked name in one pass."""

import logging
import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from newsvane.model import GRAVITIES, LABELS, RISKS
from newsvane_training.headlines.data import Row, entities, masked
from newsvane_training.headlines.measuring import Truth
from newsvane_training.outputs import replacing
from newsvane_training.precision import quickest_floats

LAYERS, FROZEN = 10, 4  # of the base's 12: the top two serve the task that it was first trained for
BATCH, HEAD_RATE = 32, 1e-3
MASK_HEADS = [len(LABELS), len(RISKS), len(GRAVITIES)]
log = logging.getLogger(__name__)


class Teacher(nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(base)
        self.body: Any = AutoModel.from_pretrained(
            base, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self.body.encoder.layer = self.body.encoder.layer[:LAYERS]
        self.body.embeddings.requires_grad_(False)
        self.body.encoder.layer[:FROZEN].requires_grad_(False)
        width = self.body.config.hidden_size
        self.tone = nn.Linear(width, len(LABELS))
        self.company = nn.Linear(2 * width, sum(MASK_HEADS))

    def encode(self, row: Row) -> list[int]:
        return list(self.tokenizer(masked(row, self.tokenizer.mask_token))["input_ids"])

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each row's tone, and of each mask in reading order."""
        present = ids != self.tokenizer.pad_token_id
        return self.read(ids, self.body(input_ids=ids, attention_mask=present).last_hidden_state)

    def read(self, ids: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        present = ids != self.tokenizer.pad_token_id
        mean = (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        rows, places = (ids == self.tokenizer.mask_token_id).nonzero(as_tuple=True)
        return self.tone(mean), self.company(torch.cat([states[rows, places], mean[rows]], 1))

    def pad(self, encoded: Sequence[list[int]]) -> Tensor:
        tensors = [torch.tensor(ids) for ids in encoded]
        return nn.utils.rnn.pad_sequence(tensors, True, self.tokenizer.pad_token_id)

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: p.detach() for name, p in self.named_parameters() if p.requires_grad}


def _batches(lengths: Sequence[int], rng: random.Random) -> Iterator[list[int]]:
    order = sorted(range(len(lengths)), key=lambda i: lengths[i] + rng.random() * 1.5)
    batches = [order[i : i + BATCH] for i in range(0, len(order), BATCH)]
    yield from rng.sample(batches, len(batches))


def _loss(tone: Tensor, company: Tensor, rows: Sequence[Row]) -> Tensor:
    truth = Truth.of(rows)
    label, risk, gravity = torch.split(company, MASK_HEADS, 1)
    heads = (
        (0.6, tone, truth.tone),
        (1, label, truth.company),
        (0.3, risk, truth.risk),
        (0.6, gravity, truth.gravity),
    )
    losses = [
        share * functional.cross_entropy(logits, torch.from_numpy(classes), reduction="sum", ignore_index=-1)
        for share, logits, classes in heads
    ]
    return torch.stack(losses).sum() / BATCH


def fine_tune(base: str, rate: float, passes: Sequence[Sequence[Row]], checkpoint: Path) -> Teacher:
    """Train on each pass of rows in turn, going on from the checkpoint if there is one."""
    torch.manual_seed(0)
    teacher, rng = Teacher(base), random.Random(0)
    steps = []
    for offered in passes:
        rows = [row for row in offered if _apart(entities(row))]
        encoded = [teacher.encode(row) for row in rows]
        for batch in _batches([len(ids) for ids in encoded], rng):
            steps.append(([rows[i] for i in batch], [encoded[i] for i in batch]))
    body = [p for p in teacher.body.parameters() if p.requires_grad]
    heads = [*teacher.tone.parameters(), *teacher.company.parameters()]
    optimiser = torch.optim.AdamW([{"params": body}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        teacher.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    losses = []
    for step, (rows, encoded) in enumerate(steps[done:], done + 1):
        share = min(step / 60, 1.0, (1.01 - step / len(steps)) / 0.8)
        for group, highest in zip(optimiser.param_groups, (rate, HEAD_RATE), strict=True):
            group["lr"] = highest * share
        with quickest_floats():
            tone, company = teacher(teacher.pad(encoded))
            loss = _loss(tone, company, rows)
        torch.autograd.backward(loss)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 20 == 0:
            log.info("teacher: step %d of %d, loss %.3f", step, len(steps), np.mean(losses[-20:]))
        if step % 200 == 0 or step == len(steps):
            state = {"weights": teacher.trained_weights(), "optimiser": optimiser.state_dict()}
            with replacing(checkpoint) as part:
                torch.save({**state, "step": step}, part)
    return teacher


def _apart(names: Sequence[Row]) -> bool:
    return all(one["end"] <= other["start"] for one, other in pairwise(names))
