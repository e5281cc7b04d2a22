"""Pretrained word vectors: each word, read alone by a small multilingual sentence encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from newsvane.model.predictions import Floats
from newsvane.model.rows import groups
from newsvane_training.precision import quickest_floats

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def principal(vectors: Floats, size: int) -> Floats:
    """The main components, half whitened, with a mean square of 1."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ (axes[:, -size:] / variances[-size:] ** 0.25)
    scaled: Floats = (reduced / reduced.std()).astype(np.float32)
    return scaled


@torch.no_grad()
def word_vectors(words: Sequence[str], most_read: int) -> Floats:
    """The sum of each word's pieces, and beside it the encoder's reading of the first (commonest) words.

    The reading brings a word close to its translations, and knows what a compound means.
    """
    tokenizer: Any = AutoTokenizer.from_pretrained(ENCODER)
    encoder: Any = AutoModel.from_pretrained(ENCODER).eval()
    pieces = tokenizer([word.lower() for word in words])["input_ids"]
    table = encoder.embeddings.word_embeddings.weight.numpy()
    sums = np.array([table[ids[1:-1]].sum(0) / max(len(ids) - 2, 1) ** 0.5 for ids in pieces])
    readings = np.zeros_like(sums[:most_read])
    with quickest_floats():
        for group in groups(np.array([len(ids) for ids in pieces[:most_read]]), 256, 1024, 0):
            states = encoder(torch.tensor([pieces[i] for i in group])).last_hidden_state
            readings[group] = states.float().mean(1).numpy()
    read = np.zeros((len(words), 160), np.float32)
    read[:most_read] = principal(readings, 160)
    return np.concatenate([principal(sums, 96), read], axis=1)
