"""The review model's vocabulary, and what two transformers know of each word before training starts."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from newsvane.identity import digest
from newsvane.model.predictions import Floats
from newsvane.model.tokens import tokenise
from newsvane_training.bigru import vocabulary_of
from newsvane_training.headlines.data import read
from newsvane_training.headlines.vectors import word_vectors
from newsvane_training.labelled.split import Split
from newsvane_training.reviews.gloss import glossary
from newsvane_training.reviews.phrases import phrases
from newsvane_training.reviews.sets import invented
from newsvane_training.reviews.teachers import star_teacher
from newsvane_training.stages import kept

_MOST, _MOST_READ = 60_000, 28_000


class Words(NamedTuple):
    spellings: list[str]  # the commonest of each language first
    vectors: Floats
    tones: Floats  # of the first words, each read alone by the star teacher

    def leanings(self) -> Floats:
        """The teacher's log-odds of positive against negative, around its usual answer; else 0."""
        odds = np.log(self.tones[:, 2] / self.tones[:, 0])
        return np.pad((odds - np.median(odds)) / odds.std(), (0, len(self.spellings) - len(odds)))


def _headline_words(data: Path, name: str, most: int) -> list[str]:
    """Words that headlines write in lower case: there are no Dutch reviews to take a vocabulary from."""
    texts = (row["text"] for row in read(data / "unlabelled" / f"{name}.jsonl.gz"))
    return vocabulary_of([" ".join(word for word in text.split() if word.islower()) for text in texts], most)


def _vocabulary(data: Path, sets: Mapping[str, Split]) -> list[str]:
    written = [row.text for row in invented("train")]
    written += [" ".join(choices) for lang in ("nl", "en") for choices in glossary(lang).values()]
    written += [" ".join(some) for known in phrases().values() for some in known.values()]
    rows = [row for parts in sets.values() for row in parts.train]
    ranked = [
        *(
            vocabulary_of([row.text for row in rows if row.lang == lang], least_count=3)
            for lang in ("en", "fr")
        ),
        _headline_words(data, "nl_leestmeer", 20_000),
        _headline_words(data, "en_business_2018_2020", 4000),
    ]
    words = [*vocabulary_of(written, least_count=1), *filter(None, chain(*zip_longest(*ranked)))]
    firsts = np.unique(tokenise(words).keys, return_index=True)[1]
    return [words[place] for place in np.sort(firsts)[:_MOST]]


def known_words(data: Path, sets: Mapping[str, Split], work: Path) -> Words:
    words = _vocabulary(data, sets)
    key = digest(*words)
    return Words(
        words,
        kept(work / f"vectors-{key}.msgpack", lambda: word_vectors(words, _MOST_READ)),
        kept(work / f"tones-{key}.msgpack", lambda: star_teacher(words[:_MOST_READ])),
    )
