"""Label headlines by a vote of a teacher, run in 8 bits, and the linear models."""

import logging
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Protocol

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper
from scipy.special import log_softmax, softmax
from torch import Tensor, nn

from newsvane.model.predictions import Floats, Ints
from newsvane.model.rows import groups
from newsvane_training.bigru.scan import Graph
from newsvane_training.headlines.data import Row, entities
from newsvane_training.headlines.linear import Linear, features
from newsvane_training.headlines.measuring import Truth, texts_and_spans
from newsvane_training.headlines.teacher import MASK_HEADS, Teacher

HEADS = ("tone", "company", "risk", "gravity")
Opinion = dict[str, Floats]  # for each head, logits: of each row for the tone, else of each name
_CONTRIB = "com.microsoft"
log = logging.getLogger(__name__)


def quantised(layers: Sequence[Any], width: int, heads: int) -> onnxruntime.InferenceSession:
    """The teacher's layers, for rows of equal length. About twice as fast as in floats."""
    op = Graph("teacher")

    def linear(layer: nn.Linear, values: str) -> str:
        weight = layer.weight.detach().numpy().T
        units = np.abs(weight).max(0) / 63  # 7 bits, or sums overflow on processors without VNNI
        constants = map(op.constant, ((weight / units).round().astype(np.int8), units))
        bias = op.constant(layer.bias.detach().numpy())
        return op("DynamicQuantizeMatMul", values, *constants, "", bias, domain=_CONTRIB)

    def residual(block: Any, values: str, before: str) -> str:
        scale, shift = (op.constant(p.detach().numpy()) for p in block.LayerNorm.parameters())
        total = op("Add", linear(block.dense, values), before)
        return op("LayerNormalization", total, scale, shift, epsilon=block.LayerNorm.eps)

    states = "states"
    for layer in layers:
        own = layer.attention.self
        parts = [linear(part, states) for part in (own.query, own.key, own.value)]
        attended = op("MultiHeadAttention", *parts, num_heads=heads, domain=_CONTRIB)
        states = residual(layer.attention.output, attended, states)
        wide = op("Gelu", linear(layer.intermediate.dense, states), domain=_CONTRIB)
        states = residual(layer.output, wide, states)
    ends = [
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, ("rows", "steps", width))]
        for n in ("states", states)
    ]
    graph = helper.make_graph(op.nodes, "teacher", ends[0], ends[1], op.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class FastTeacher:
    def __init__(self, teacher: Teacher) -> None:
        self._teacher, config = teacher.eval(), teacher.body.config
        self._session = quantised(teacher.body.encoder.layer, config.hidden_size, config.num_attention_heads)

    def _states(self, rows: Sequence[Row]) -> Iterator[tuple[Ints, Tensor, Tensor]]:
        """Groups of rows of one length: their places, their word pieces and the last layer's states."""
        encoded = [self._teacher.encode(row) for row in rows]
        for group in groups(np.array([len(ids) for ids in encoded]), 64, 384, 0):
            ids = torch.tensor([encoded[i] for i in group])
            embedded = self._teacher.body.embeddings(input_ids=ids).numpy()
            yield group, ids, torch.from_numpy(self._session.run(None, {"states": embedded})[0])

    @torch.no_grad()
    def readings(self, words: Sequence[str]) -> Floats:
        """What the teacher makes of a headline of just a company and each word."""
        rows = [{"text": f"X {word.lower()}", "entities": [{"start": 0, "end": 1}]} for word in words]
        read = np.zeros((len(rows), self._teacher.body.config.hidden_size), np.float32)
        for group, _, states in self._states(rows):
            read[group] = states.mean(1).numpy()
        return read

    @torch.no_grad()
    def opinion(self, rows: Sequence[Row]) -> Opinion:
        tones = np.zeros((len(rows), 3), np.float32)
        named: dict[int, Tensor] = {}
        for group, ids, states in self._states(rows):
            tone, company = self._teacher.read(ids, states)
            tones[group] = tone.numpy()
            named |= zip(group, torch.split(company, [len(entities(rows[i])) for i in group]), strict=True)
        parts = torch.split(torch.cat([named[i] for i in range(len(rows))]), MASK_HEADS, 1)
        return dict(zip(HEADS, (tones, *(part.numpy() for part in parts)), strict=True))


def _by_head(rows: Sequence[Row]) -> dict[str, Any]:
    counts = features(*texts_and_spans(rows))
    return dict.fromkeys(HEADS, counts[len(rows) :]) | {"tone": counts[: len(rows)]}


class Linears:
    def __init__(self, rows: Sequence[Row]) -> None:
        truth = Truth.of(rows)
        self._models = {head: Linear(counts, getattr(truth, head)) for head, counts in _by_head(rows).items()}

    def opinion(self, rows: Sequence[Row]) -> Opinion:
        return {head: self._models[head].log_probabilities(counts) for head, counts in _by_head(rows).items()}


class Voter(Protocol):
    def opinion(self, rows: Sequence[Row]) -> Opinion: ...


class Jury:
    """Weighs its voters, for each head, so as to best predict the held-out rows."""

    def __init__(self, voters: Sequence[Voter], dev: Sequence[Row]) -> None:
        self._voters, truth = voters, Truth.of(dev)
        self._shares = {
            head: _shares(logits, getattr(truth, head)) for head, logits in self._ask(dev).items()
        }
        log.info("shares of the vote: %s", self._shares)

    def _ask(self, rows: Sequence[Row]) -> Opinion:
        opinions = [voter.opinion(rows) for voter in self._voters]
        return {head: np.array([opinion[head] for opinion in opinions]) for head in HEADS}

    def probabilities(self, rows: Sequence[Row]) -> Opinion:
        asked = self._ask(rows)
        return {head: softmax(np.tensordot(self._shares[head], asked[head], 1), 1) for head in HEADS}

    def vote(self, rows: Sequence[Row]) -> list[Row]:
        """The rows, with probabilities for the tone and for each name."""
        voted = {head: iter(values.tolist()) for head, values in self.probabilities(rows).items()}
        return [
            {
                "text": row["text"],
                "tone": next(voted["tone"]),
                "entities": [
                    {"start": e["start"], "end": e["end"]} | {head: next(voted[head]) for head in HEADS[1:]}
                    for e in entities(row)
                ],
            }
            for row in rows
        ]


def _shares(logits: Floats, classes: Ints) -> tuple[float, ...]:
    logits, classes = logits[:, classes >= 0], classes[classes >= 0]
    return max(
        product((np.arange(25) / 20).tolist(), repeat=len(logits)),
        key=lambda shares: log_softmax(np.tensordot(shares, logits, 1), 1)[
            range(len(classes)), classes
        ].sum(),
    )
