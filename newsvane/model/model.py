"""A model folder of any architecture, loaded."""

import importlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from newsvane.errors import NewsvaneError
from newsvane.model.folder import BUNDLED, read_folder
from newsvane.model.predictions import Predictions, Span
from newsvane.model.telling import Case, Place, telling_words

# Each of these modules has a class `Network`, made from a `Folder`.
ARCHITECTURES = {"bigru": "newsvane.model.bigru", "classic": "newsvane.model.classic"}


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

    def explain(self, text: str, span: Place | None = None) -> list[Place]:
        """Offsets of the words that drove the tone, or the label for the company at `span`."""
        return next(self.explain_all([(text, span)]))

    def explain_all(self, cases: Iterable[Case]) -> Iterator[list[Place]]:
        return telling_words(self.predict, cases)
