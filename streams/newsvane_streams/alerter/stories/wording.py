"""A headline's words, as the vectors that stories are compared by."""

from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np

from newsvane.folding import fold
from newsvane.model.predictions import Floats, Ints
from newsvane.records import Mention
from newsvane_streams.alerter.stories.lexicon import SIZE, lexicon

MAX_WORDS = 16
STEMS = 1 << 13
_STEM_LETTERS = 5


class Wording(NamedTuple):
    """`vectors` is [meaning or spelling, word, SIZE], and `gist` their weighted sum. No stem is 0."""

    vectors: Floats
    weights: Floats
    stems: Ints
    gist: Floats


def text_of(mention: Mention) -> tuple[str, str]:
    """The headline less the company, which every one of them names; and that name."""
    title, company = mention.title, mention.company
    return f"{title[: company.start]} {title[company.end :]}", company.name


@lru_cache(1024)
def wording(text: str, name: str) -> Wording:
    rarity, own = lexicon().rarity, fold(name).split()
    words = list(dict.fromkeys(fold(text).split()))
    telling = [word for word in words if len(word) > 1 and word not in own and rarity(word) > 0]
    chosen = sorted(telling or words or ["-"], key=rarity, reverse=True)[:MAX_WORDS]
    vectors = np.array([_vectors(word) for word in chosen]).transpose(1, 0, 2)
    weights = np.array([max(rarity(word), 0.2) for word in chosen], np.float32) ** 0.75
    stems = np.array([crc32(word[:_STEM_LETTERS].encode()) % (STEMS - 1) + 1 for word in chosen])
    return Wording(vectors, weights, stems, _unit((weights @ vectors).ravel()))


@lru_cache(16_384)
def _vectors(word: str) -> Floats:
    """Each letter 4-gram hashes to a vector of signs, so inflections and cognates lie close together."""
    padded = f" {word[:40]} "
    grams = (padded[at : at + 4].encode() for at in range(len(padded) - 3 or 1))
    hashes = b"".join(blake2b(gram, digest_size=SIZE // 8).digest() for gram in grams)
    signs = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, SIZE) - np.float32(0.5)
    return np.array([_unit(lexicon().meaning(word)), _unit(signs.sum(0))])


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(float(vector @ vector) ** 0.5 or 1)
