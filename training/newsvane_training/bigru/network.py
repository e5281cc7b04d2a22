"""The BiGRU in torch: word vectors, a GRU each way, and one small network for all heads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from newsvane.model.bigru import HEADS
from newsvane.model.predictions import Floats
from newsvane.model.tokens import Keys, tokenise
from newsvane_training.bigru.examples import Batch, Encoded, Example, Lessons

# In the sum, a last word counts four times as much as a first: a review ends on its verdict. Evidence
# grows with the root of the length, up to the longest texts that training shows.
SUM_START, SUM_RISE, SUM_LONGEST = 0.1, 0.3, 1000.0


@dataclass(frozen=True)
class Shape:
    width: int = 32  # of each GRU; scoring costs in proportion
    inputs: int = 64  # a multiple of 4
    grams: int = 1 << 16  # rows that words and their letter n-grams are hashed into
    dense: int = 96
    summed: bool = False  # for long text: read a sum of all states, in place of the state at the mask


class Table(nn.Module):
    """Vectors that learn by Adagrad, a row at a time: a batch touches few of them."""

    values: Tensor
    squares: Tensor

    def __init__(self, rows: int, size: int) -> None:
        super().__init__()
        self.register_buffer("values", torch.zeros(rows, size))
        self.register_buffer("squares", torch.zeros(rows))

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The distinct vectors asked for, and the place of each row among them."""
        distinct, places = np.unique(rows.numpy(), return_inverse=True)
        self._rows = torch.from_numpy(distinct)
        self._taken = self.values.index_select(0, self._rows).requires_grad_(self.training)
        return self._taken, torch.from_numpy(places)

    def learn(self, rate: float, damping: float) -> None:
        """`damping` keeps a row that is seldom seen from leaping at its first gradient."""
        if (gradient := self._taken.grad) is not None:
            self.squares[self._rows] += gradient.square().mean(1)
            steps = -rate / (self.squares[self._rows] + damping).sqrt()
            self.values.index_add_(0, self._rows, gradient.mul_(steps[:, None]))


class Learner(nn.Module):
    """What `fit` trains: it turns the batches of its own `encode` into logits for all HEADS."""

    shape: object
    knows_companies = False

    def encode(self, examples: Sequence[Example]) -> Lessons:
        raise NotImplementedError


class Network(Learner):
    shape: Shape
    pretrained: Tensor

    def __init__(self, vocabulary: Keys, shape: Shape, pretrained: Floats | None = None) -> None:
        super().__init__()
        self.vocabulary, self.shape = vocabulary, shape
        self.dropout, self.word_dropout = 0.2, 0.1
        self.words = Table(len(vocabulary), shape.inputs)
        self.grams = Table(shape.grams, shape.inputs)
        # Pretrained vectors stay as they are. What is learned is their projection, which carries
        # over to the words that training never shows.
        fixed = torch.zeros(len(vocabulary), 1) if pretrained is None else torch.tensor(pretrained)
        self.register_buffer("pretrained", fixed, persistent=False)
        self.project = nn.Linear(fixed.shape[1], shape.inputs, bias=False)
        self.mask = nn.Parameter(torch.randn(shape.inputs) * 0.5)
        self.forwards = nn.GRU(shape.inputs, shape.width)
        self.backwards = nn.GRU(shape.inputs, shape.width)
        self.dense = nn.Linear(6 * shape.width, shape.dense)
        self.heads = nn.Linear(shape.dense, sum(HEADS.values()))

    @classmethod
    def new(
        cls,
        words: Sequence[str],
        shape: Shape | None = None,
        vectors: Floats | None = None,
        seed: int = 0,
    ) -> "Network":
        """An untrained network for these words, with a pretrained vector for each if given."""
        torch.manual_seed(seed)
        tokens = tokenise(words)
        single = np.flatnonzero(np.diff(tokens.first) == 1)
        keys, places = np.unique(tokens.keys[tokens.first[single]], return_index=True)
        if vectors is not None:
            vectors = np.concatenate([np.zeros_like(vectors[:1]), vectors[single[places]]])
        return cls(np.concatenate([np.zeros(1, np.uint64), keys]), shape or Shape(), vectors)

    def encode(self, examples: Sequence[Example]) -> Encoded:
        return Encoded(examples, self.vocabulary)

    def word_vectors(self) -> Tensor:
        vectors: Tensor = self.words.values + self.project(self.pretrained)
        return vectors.detach()

    def _embed(self, batch: Batch) -> Tensor:
        words = batch.words
        if self.training:  # so that the letters alone learn to stand for an unknown word
            words = words * (torch.rand(len(words)) >= self.word_dropout)
        own, places = self.words(words)
        vectors = own.index_select(0, places) + self.project(self.pretrained.index_select(0, words))
        grams, places = self.grams(batch.features % self.shape.grams)
        sums = functional.embedding_bag(places, grams, batch.counts.cumsum(0) - batch.counts, mode="sum")
        vectors = self._drop(vectors + sums * batch.counts.float().rsqrt()[:, None])
        table = torch.cat([torch.zeros_like(self.mask)[None], self.mask[None], vectors])
        return functional.embedding(batch.grid, table)

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * ((torch.rand_like(values) >= self.dropout) / (1 - self.dropout))

    def forward(self, batch: Batch) -> Tensor:
        """Logits, from each GRU's maximum, its last state and its state at the mask."""
        inputs = self._embed(batch)
        steps, rows = torch.arange(len(inputs))[:, None], torch.arange(inputs.shape[1])
        present = (steps < batch.lengths)[..., None]
        last = (batch.lengths - 1).clamp(min=0)
        mirrored = (last - steps).clamp(min=0) * len(rows) + rows
        read = []
        for gru, sequence, read_at in (
            (self.forwards, inputs, batch.read_at),
            (self.backwards, functional.embedding(mirrored, inputs.flatten(0, 1)), last - batch.read_at),
        ):
            states = gru(sequence)[0] * present
            ends = functional.embedding(torch.stack([last, read_at]) * len(rows) + rows, states.flatten(0, 1))
            read += [states.max(0).values.relu(), *ends]
            if self.shape.summed:
                count = last + 1.0
                places = steps + 1 if gru is self.forwards else count - steps
                scale = count.clamp(max=SUM_LONGEST).sqrt() / count
                weights = (SUM_START + SUM_RISE * places / count) * scale
                read[-1] = (states * weights[..., None]).sum(0)
        logits: Tensor = self.heads(self.dense(self._drop(torch.cat(read, 1))).relu())
        return logits
