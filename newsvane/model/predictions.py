"""What every model answers, whatever its architecture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LABELS = ("negative", "neutral", "positive")
GRAVITIES = ("minor", "material", "grave")
RISKS = ("financial", "insolvency", "legal", "jobs", "safety", "cyber", "reputation")
LANGUAGES = ("nl", "en", "fr", "other")

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Span = tuple[int, int, int]  # the index of a text, then start and end in its code points


@dataclass(frozen=True, slots=True)
class Predictions:
    """Probabilities: `tone` and `language` for each text, the others for each span."""

    tone: Floats
    language: Ints  # an index in LANGUAGES
    company: Floats
    risk: Floats
    gravity: Floats  # supposing that the news is bad for the company

    @classmethod
    def of_tone(cls, tone: Floats, language: Ints, spans: Sequence[Span]) -> "Predictions":
        """For a model that knows only the tone: bad news is material, and of the catch-all risk."""

        def always(names: tuple[str, ...], name: str) -> Floats:
            return np.eye(len(names), dtype=np.float32)[[names.index(name)] * len(spans)]

        return cls(
            tone=tone,
            language=language,
            company=tone[[span[0] for span in spans]],
            risk=always(RISKS, "reputation"),
            gravity=always(GRAVITIES, "material"),
        )
