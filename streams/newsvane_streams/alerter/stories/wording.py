"""A headline's words, as the vectors that stories are compared by."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np

from newsvane.folding import fold
from newsvane.lexicon import SIZE
from newsvane.model.predictions import Floats
from newsvane.records import Mention
from newsvane_streams.alerter.stories.lexicon import lexicon

MAX_WORDS = 16
STEMS = 1 << 13
_STEM_LETTERS = 5


class Wording(NamedTuple):
    """The rarest words first. `gist` is their weighted meaning and then their spelling. No stem is 0."""

    words: tuple[str, ...]
    weights: Floats
    stems: list[int]
    gist: Floats


class _Word(NamedTuple):
    rarity: float
    text: str
    stem: int
    vectors: bytes


def text_of(mention: Mention) -> tuple[str, str]:
    """The headline less the company, which every one of them names; and that name."""
    title, company = mention.title, mention.company
    return f"{title[: company.start]} {title[company.end :]}", company.name


@lru_cache(1024)  # A headline is read when it is compared, and again when the next one is.
def wording(text: str, name: str) -> Wording:
    own = fold(name).split()
    words = [_word(word) for word in dict.fromkeys(fold(text).split())]
    telling = [word for word in words if len(word.text) > 1 and word.rarity > 0 and word.text not in own]
    chosen = sorted(telling or words or [_word("-")], key=attrgetter("rarity"), reverse=True)[:MAX_WORDS]
    texts = tuple(word.text for word in chosen)
    weights = np.array([max(word.rarity, 0.2) ** 0.75 for word in chosen], np.float32)
    gist = _unit((weights @ vectors_of(texts)).ravel())
    return Wording(texts, weights, [word.stem for word in chosen], gist)


def vectors_of(words: Iterable[str]) -> Floats:
    """[meaning or spelling, word, SIZE]"""
    joined = b"".join([_word(word).vectors for word in words])
    return np.frombuffer(joined, np.float32).reshape(-1, 2, SIZE).transpose(1, 0, 2)


@lru_cache(32_768)
def _word(word: str) -> _Word:
    """Each letter 4-gram hashes to a vector of signs, so inflections and cognates lie close together."""
    padded = f" {word[:40]} "
    grams = (padded[at : at + 4].encode() for at in range(len(padded) - 3 or 1))
    hashes = b"".join(blake2b(gram, digest_size=SIZE // 8).digest() for gram in grams)
    signs = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, SIZE) - np.float32(0.5)
    vectors = _unit(lexicon().meaning(word)).tobytes() + _unit(signs.sum(0)).tobytes()
    stem = crc32(word[:_STEM_LETTERS].encode()) % (STEMS - 1) + 1
    return _Word(lexicon().rarity(word), word, stem, vectors)


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(float(vector @ vector) ** 0.5 or 1)
