"""The few words whose absence most weakens a text's label, or its label for one company."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from newsvane.model.predictions import Floats, Predictions, Span

Place = tuple[int, int]
Case = tuple[str, Place | None]
"""A text, and where it names the company, if the label is a company's."""
Predict = Callable[[Sequence[str], Sequence[Span]], Predictions]

_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w[\w\u0300-\u036f]*")
_MOST_TRIED, _MOST_SHOWN = 200, 3
_CHARACTERS_AT_ONCE = 200_000


def telling_words(predict: Predict, cases: Iterable[Case]) -> Iterator[list[Place]]:
    """For each case, strongest first. Cases are scored together, as each call has a fixed cost."""
    waiting: list[tuple[Case, list[Place]]] = []
    size = 0
    for text, company in cases:
        start, end = company or (0, 0)
        outside = (m.span() for m in _WORD.finditer(text) if m.end() <= start or m.start() >= end)
        words = list(islice(outside, _MOST_TRIED))
        waiting.append(((text, company), words))
        size += len(text) * len(words)
        if size > _CHARACTERS_AT_ONCE:
            yield from _try_without(predict, waiting)
            waiting, size = [], 0
    if waiting:
        yield from _try_without(predict, waiting)


def _try_without(predict: Predict, trials: list[tuple[Case, list[Place]]]) -> Iterator[list[Place]]:
    texts: list[str] = []
    spans: list[Span] = []
    firsts = []
    for (text, company), words in trials:
        firsts.append(len(spans if company else texts))
        if company:
            spans += [(len(texts) + n, *company) for n in range(len(words) + 1)]
        texts += [text, *(text[:a] + " " * (b - a) + text[b:] for a, b in words)]
    predictions = predict(texts, spans)
    for ((_, company), words), first in zip(trials, firsts, strict=True):
        rows = predictions.company if company else predictions.tone
        yield _strongest(words, rows[first : first + len(words) + 1])


def _strongest(words: list[Place], probabilities: Floats) -> list[Place]:
    """`probabilities` are for the whole text, and then for the text without each word."""
    sure = probabilities[:, probabilities[0].argmax()].clip(1e-6, 1 - 1e-6)
    odds = np.log(sure / (1 - sure))
    drops = odds[0] - odds[1:]
    least = max(0.05, 0.25 * drops.max(initial=0))
    return [words[i] for i in np.argsort(-drops)[:_MOST_SHOWN] if drops[i] >= least]
