"""Load a model folder of any architecture, and say which words drove a score."""

import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from newsvane.errors import NewsvaneError
from newsvane.model.folder import BUNDLED, read_folder
from newsvane.model.predictions import Predictions, Span

# Each of these modules has a class `Network`, made from a `Folder`.
ARCHITECTURES = {"bigru": "newsvane.model.bigru", "classic": "newsvane.model.classic"}
_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w[\w\u0300-\u036f]*")
_MOST_TRIED, _MOST_SHOWN = 200, 3


class Network(Protocol):
    def predict(self, texts: Sequence[str], spans: Sequence[Span]) -> Predictions: ...


@dataclass(frozen=True)
class Model:
    name: str  # changes with the weights
    network: Network

    @classmethod
    def load(cls, folder: Path | None = None, kind: Literal["headlines", "reviews"] = "headlines") -> "Model":
        """The model in a folder, or else the bundled one of that kind."""
        content = read_folder(BUNDLED / kind if folder is None else Path(folder))
        if content.architecture not in ARCHITECTURES:
            raise NewsvaneError(
                f"The model in {folder} has the architecture {content.architecture!r}, and this "
                f"version of newsvane runs only {' and '.join(ARCHITECTURES)}."
            )
        module = importlib.import_module(ARCHITECTURES[content.architecture])
        return cls(content.name, module.Network(content))

    def predict(self, texts: Sequence[str], spans: Sequence[Span] = ()) -> Predictions:
        """Score texts, and spans of them. No result depends on what else is in the batch."""
        return self.network.predict(texts, spans)

    def explain(self, text: str, span: tuple[int, int] | None = None) -> list[tuple[int, int]]:
        """Offsets of the few words whose absence most weakens the label, strongest first."""
        start, end = span or (0, 0)
        outside = (m.span() for m in _WORD.finditer(text) if m.end() <= start or m.start() >= end)
        words = list(islice(outside, _MOST_TRIED))
        texts = [text, *(text[:a] + " " * (b - a) + text[b:] for a, b in words)]
        if span is None:
            probabilities = self.predict(texts).tone
        else:
            probabilities = self.predict(texts, [(i, *span) for i in range(len(texts))]).company
        sure = probabilities[:, probabilities[0].argmax()].clip(1e-6, 1 - 1e-6)
        odds = np.log(sure / (1 - sure))
        drops = odds[0] - odds[1:]
        least = max(0.05, 0.25 * drops.max(initial=0))
        return [words[i] for i in np.argsort(-drops)[:_MOST_SHOWN] if drops[i] >= least]
