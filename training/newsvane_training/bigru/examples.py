"""Training examples, tokenised once by the runtime's own tokeniser and dealt into batches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from newsvane.model.bigru import COLUMNS, HEADS
from newsvane.model.predictions import Ints
from newsvane.model.rows import MASK, Rows, groups
from newsvane.model.tokens import Keys, ranges, tokenise
from newsvane.model.words import look_up


@dataclass(frozen=True, slots=True)
class Example:
    """A text, or a span of it, with what some heads should answer.

    `targets` maps a head to probabilities: "tone" without a span; "company", "risk" and "gravity"
    with one. Probabilities that add up to less than 1 count for that much less.
    """

    text: str
    targets: Mapping[str, Sequence[float]]
    span: tuple[int, int] | None = None
    weight: float = 1.0


def one_hot(names: Sequence[str], name: str) -> list[float]:
    return [float(name == other) for other in names]


def vocabulary_of(texts: Sequence[str], most: int = 60_000, least_count: int = 2) -> list[str]:
    """The commonest words, each in its first spelling. Others are read by their letters alone."""
    tokens = tokenise(texts)
    _, firsts, counts = np.unique(tokens.keys, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")[: min(most, int((counts >= least_count).sum()))]
    return [tokens.spelling(word, word + 1) for word in firsts[order]]


@dataclass(frozen=True)
class Batch:
    grid: Tensor  # [step, row]: PAD, MASK, or 2 + a place among the batch's distinct words
    lengths: Tensor
    read_at: Tensor
    words: Tensor  # each distinct word's place in the vocabulary
    features: Tensor  # their n-grams' hashes, end to end
    counts: Tensor
    targets: Tensor  # every head's, weighted; zero where unknown
    chosen: Ints  # the examples that the rows stand for


class Lessons:
    """Examples' targets and lengths. A subclass knows their words, and makes the batches."""

    def __init__(self, examples: Sequence[Example], lengths: Ints) -> None:
        self.lengths = lengths
        self.targets = np.zeros((len(examples), sum(HEADS.values())), np.float32)
        for targets, example in zip(self.targets, examples, strict=True):
            for head, probabilities in example.targets.items():
                targets[COLUMNS[head]] = probabilities
        self.targets *= np.array([e.weight for e in examples], np.float32)[:, None]

    def deal(self, size: int, rng: np.random.Generator) -> list[Ints]:
        """Every example once, in batches of like length, in a random order."""
        order = rng.permutation(len(self.lengths))
        lengths = self.lengths[order]
        batches = [order[group] for group in groups(lengths, size, 64 * max(size, 256), size)]
        return [batches[i] for i in rng.permutation(len(batches))]

    def batches(self, dealt: Sequence[Ints]) -> Iterator[Any]:
        """Each has `targets` and `chosen`, as a `Batch` has."""
        raise NotImplementedError


class Encoded(Lessons):
    def __init__(self, examples: Sequence[Example], vocabulary: Keys) -> None:
        texts = {text: i for i, text in enumerate(dict.fromkeys(e.text for e in examples))}
        tokens = tokenise(list(texts))
        self._rows = Rows.of(tokens, [(texts[e.text], *e.span) for e in examples if e.span])
        masked = np.array([e.span is not None for e in examples], bool)
        own = np.array([texts[e.text] for e in examples], np.int64)
        self._row_of = np.where(masked, len(texts) + masked.cumsum() - 1, own)
        keys, firsts, ids = np.unique(tokens.keys, return_index=True, return_inverse=True)
        self._ids, self._words = self._rows.words(ids + MASK + 1), look_up(vocabulary, keys)
        self._features, self._counts = tokens.features(firsts)
        self._offsets = self._counts.cumsum() - self._counts
        super().__init__(examples, self._rows.lengths[self._row_of])

    def batches(self, dealt: Sequence[Ints]) -> Iterator[Batch]:
        for chosen in dealt:
            rows = self._row_of[chosen]
            grid = self._rows.grid(self._ids, rows)
            is_word = grid > MASK
            distinct, local = np.unique(grid[is_word] - MASK - 1, return_inverse=True)
            grid[is_word] = local + MASK + 1
            counts = self._counts[distinct]
            yield Batch(
                grid=torch.from_numpy(grid),
                lengths=torch.from_numpy(self._rows.lengths[rows]),
                read_at=torch.from_numpy(self._rows.read_at[rows]),
                words=torch.from_numpy(self._words[distinct]),
                features=torch.from_numpy(self._features[ranges(self._offsets[distinct], counts)]),
                counts=torch.from_numpy(counts),
                targets=torch.from_numpy(self.targets[chosen]),
                chosen=chosen,
            )
