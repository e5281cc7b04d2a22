"""Builds the lexicon that stories are grouped by.

    python -m newsvane_training.lexicon newsvane/bundled/lexicon.npz FILE...

Each file holds headlines with their `lang`. No labels are used.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from newsvane.folding import fold
from newsvane.lexicon import FORMAT, SIZE
from newsvane.model.predictions import Floats
from newsvane.model.rows import groups
from newsvane.records import Headline
from newsvane.tables import read_inputs
from newsvane_training.headlines.vectors import ENCODER

_WORD = re.compile(r"[^\W_]+")
_LEAST_USES, _COMMON = 4, 20_000


class Word(NamedTuple):
    """`share` is that of the headlines which use it, in the language that uses it most."""

    folded: str
    spelling: str
    share: float


def count_words(headlines: Iterable[Headline]) -> list[Word]:
    """The commonest first."""
    totals: Counter[str | None] = Counter()
    spelled: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for headline in headlines:
        totals[headline.lang] += 1
        spelled[headline.lang].update(set(_WORD.findall(headline.title)))
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shares: defaultdict[str, dict[str | None, float]] = defaultdict(lambda: defaultdict(float))
    for lang, counts in spelled.items():
        for spelling, count in counts.items():
            folded = fold(spelling)
            spellings[folded][spelling] += count
            shares[folded][lang] += count / totals[lang]
    words = [
        Word(folded, _usual(counts), max(shares[folded].values()))
        for folded, counts in spellings.items()
        if counts.total() >= _LEAST_USES and folded.isalpha() and folded.isascii()
    ]
    return sorted(words, key=lambda word: (-word.share, word.folded))


def _usual(spellings: Counter[str]) -> str:
    """Headlines capitalise ordinary words too, so lower case wins unless it is rare."""
    lower = Counter({spelling: count for spelling, count in spellings.items() if spelling.islower()})
    counts = lower if lower.total() >= 0.15 * spellings.total() else spellings
    return max(sorted(counts), key=counts.__getitem__)


@torch.no_grad()
def read_words(words: Sequence[Word]) -> Floats:
    """Each word as the sentence encoder reads it alone."""
    tokenizer: Any = AutoTokenizer.from_pretrained(ENCODER)
    encoder: Any = AutoModel.from_pretrained(ENCODER).eval()
    pieces = tokenizer([word.spelling for word in words])["input_ids"]
    readings = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    for group in groups(np.array([len(ids) for ids in pieces]), 256, 4096, 0):
        readings[group] = encoder(torch.tensor([pieces[i] for i in group])).last_hidden_state.mean(1).numpy()
    return readings


def write_lexicon(path: Path, words: Sequence[Word], readings: Floats) -> None:
    """Keeps the main components, nearly whitened, in 15 levels each, which compress well."""
    vectors = readings / np.linalg.norm(readings, axis=1, keepdims=True)
    vectors -= vectors[:_COMMON].mean(0)
    variances, axes = np.linalg.eigh(vectors[:_COMMON].T @ vectors[:_COMMON])
    vectors = vectors @ (axes[:, -SIZE:] / variances[-SIZE:] ** 0.4)
    np.savez_compressed(
        path,
        format=FORMAT,
        words=np.frombuffer(" ".join(word.folded for word in words).encode(), np.uint8),
        rarities=(-np.log([max(word.share, 2e-5) for word in words]) - 3.5).astype(np.float16),
        vectors=np.rint(2 * vectors / vectors.std(1, keepdims=True)).clip(-7, 7).astype(np.int8),
    )


def main(out: str, *files: str) -> None:
    records = (row.record for file in files for batch in read_inputs(file) for row in batch)
    words = count_words(record for record in records if isinstance(record, Headline))
    write_lexicon(Path(out), words, read_words(words))


if __name__ == "__main__":
    main(*sys.argv[1:])
