"""The two classic networks in torch. Padding never changes an answer, so serving needs none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from newsvane.model.bigru import HEADS
from newsvane.model.classic import UNKNOWN, Numbering, Tokeniser, words_of
from newsvane.model.predictions import LABELS, Ints
from newsvane_training.bigru.examples import Example, Lessons
from newsvane_training.bigru.network import Learner

NEVER = -30.0  # the logit of a label that a network does not give


class Batch(NamedTuple):
    grid: Tensor  # [step, row], padded with 0
    lengths: Tensor
    targets: Tensor
    chosen: Ints


class Numbered(Lessons):
    def __init__(self, examples: Sequence[Example], rows: Sequence[list[int]]) -> None:
        super().__init__(examples, np.array([len(row) for row in rows], np.int64))
        self._rows = [torch.tensor(row) for row in rows]

    def batches(self, dealt: Sequence[Ints]) -> Iterator[Batch]:
        for chosen in dealt:
            grid = nn.utils.rnn.pad_sequence([self._rows[i] for i in chosen])
            yield Batch(grid, torch.tensor(self.lengths[chosen]), torch.tensor(self.targets[chosen]), chosen)


class Classic(Learner):
    tokeniser: ClassVar[Tokeniser]
    most_words: ClassVar[int]
    longest: ClassVar[int | None] = None
    inputs: ClassVar[int]

    def __init__(self, texts: Sequence[str], labels: Sequence[str], seed: int) -> None:
        """An untrained network, whose vocabulary is the commonest words that these texts repeat."""
        super().__init__()
        torch.manual_seed(seed)
        self._words = {text: words_of(text, self.tokeniser) for text in texts}
        counts = Counter(word for words in self._words.values() for word in words)
        self.vocabulary = [word for word, count in counts.most_common(self.most_words) if count > 1]
        self.labels = list(labels)
        self.shape = (type(self).__name__, self.labels)
        self.embedding = nn.Embedding(UNKNOWN + 1 + len(self.vocabulary), self.inputs, padding_idx=0)
        self.embedding.weight.data *= 0.05
        self.dropout = nn.Dropout(0.3)

    def encode(self, examples: Sequence[Example]) -> Numbered:
        number = Numbering(self.vocabulary, self.longest)
        rows = [number(self._words.get(e.text) or words_of(e.text, self.tokeniser)) for e in examples]
        return Numbered(examples, rows)

    def own_logits(self, grid: Tensor, lengths: Tensor) -> Tensor:
        """One for each of `labels`."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        logits = torch.full((len(batch.lengths), sum(HEADS.values())), NEVER)
        logits[:, [LABELS.index(label) for label in self.labels]] = self.own_logits(batch.grid, batch.lengths)
        return logits


def _last(states: Tensor, lengths: Tensor) -> Tensor:
    return states[lengths - 1, torch.arange(len(lengths))]


@torch.no_grad()
def _remember(layer: nn.GRU | nn.LSTM) -> None:
    """Start with memories of 2 to 300 steps, or the last state learns nothing of a long text's start."""
    size, biases = layer.hidden_size, layer.get_parameter("bias_hh_l0")
    biases[size : 2 * size] = torch.linspace(1, 5.7, size)  # the GRU's update gate, the LSTM's forget gate
    if isinstance(layer, nn.LSTM):
        biases[:size] = -0.5 * biases[size : 2 * size]


class BigruClassic(Classic):
    """Embedding → BiGRU 200 → dense 32 → sigmoid."""

    tokeniser, most_words, inputs = "nltk-unaccented", 30_000, 64

    def __init__(self, texts: Sequence[str], labels: Sequence[str], seed: int) -> None:
        super().__init__(texts, labels, seed)
        self.forwards, self.backwards = nn.GRU(self.inputs, 200), nn.GRU(self.inputs, 200)
        _remember(self.forwards)
        _remember(self.backwards)
        self.dense, self.out = nn.Linear(400, 32), nn.Linear(32, 1)

    def own_logits(self, grid: Tensor, lengths: Tensor) -> Tensor:
        mirrored = grid.gather(0, (lengths - 1 - torch.arange(len(grid))[:, None]).clamp(min=0))
        ends = [
            _last(gru(self.embedding(words))[0], lengths)
            for gru, words in ((self.forwards, grid), (self.backwards, mirrored))
        ]
        positive = self.out(self.dense(self.dropout(torch.cat(ends, 1))).relu())
        return functional.pad(positive, (1, 0))  # a softmax over (0, x) is the sigmoid of x


class CnnLstm(Classic):
    """Embedding 64 → convolution 32×3 → pool 2 → LSTM 256 → softmax."""

    tokeniser, most_words, longest, inputs = "treebank", 10_000, 500, 64

    def __init__(self, texts: Sequence[str], labels: Sequence[str], seed: int) -> None:
        super().__init__(texts, labels, seed)
        self.convolution = nn.Conv1d(self.inputs, 32, 3, padding=1)
        self.lstm = nn.LSTM(32, 256)
        _remember(self.lstm)
        self.out = nn.Linear(256, len(labels))

    def own_logits(self, grid: Tensor, lengths: Tensor) -> Tensor:
        found = self.convolution(self.embedding(grid).permute(1, 2, 0)).relu() * (grid > 0).T[:, None]
        pooled = functional.max_pool1d(found, 2, ceil_mode=True).permute(2, 0, 1)
        logits: Tensor = self.out(self.dropout(_last(self.lstm(pooled)[0], (lengths + 1) // 2)))
        return logits
