"""Reproduce the bundled review model from a data folder."""

import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from newsvane.identity import digest
from newsvane.model.predictions import Floats
from newsvane_training.bigru import Example, Network, Schedule, Shape, vocabulary_of
from newsvane_training.headlines.data import read
from newsvane_training.headlines.vectors import word_vectors
from newsvane_training.labelled.split import Split
from newsvane_training.reviews import lessons
from newsvane_training.reviews.gloss import glossary
from newsvane_training.reviews.sets import invented, public_sets
from newsvane_training.reviews.teachers import LinearTeacher, star_teacher
from newsvane_training.training import example_of

SHAPE = Shape(summed=True)
SCHEDULE = Schedule(epochs=2, batch=128)
_LEANING = 2.0


def _kept(work: Path, compute: Callable[[Sequence[str]], Floats], texts: Sequence[str]) -> Floats:
    """A transformer's answer, computed once for each work folder."""
    path = work / f"{compute.__name__}-{digest(*texts)}.npy"
    if not path.exists():
        np.save(work / "part.npy", compute(texts))
        (work / "part.npy").replace(path)
    values: Floats = np.load(path)
    return values


def _headline_words(data: Path, name: str, most: int) -> list[str]:
    """Words that headlines write in lower case: there are no Dutch reviews to take a vocabulary from."""
    texts = (row["text"] for row in read(data / "unlabelled" / f"{name}.jsonl.gz"))
    return vocabulary_of([" ".join(word for word in text.split() if word.islower()) for text in texts], most)


def _vocabulary(data: Path, sets: Mapping[str, Split], dutch: Sequence[str]) -> list[str]:
    written = [row.text for row in invented("train")]
    written += [" ".join(choices) for lang in ("nl", "en") for choices in glossary(lang).values()]
    reviewed = vocabulary_of(
        [row.text for parts in sets.values() for row in parts.train + parts.dev], least_count=3
    )
    english = _headline_words(data, "en_business_2018_2020", 5000)
    return vocabulary_of([*written, *reviewed, *dutch, *english], 70_000, least_count=1)


def prepare(data: Path, work: Path) -> tuple[Network, list[Example], list[Example]]:
    work.mkdir(parents=True, exist_ok=True)
    sets, rng = public_sets(data), random.Random(0)
    dutch = _headline_words(data, "nl_leestmeer", 18_000)
    words = _vocabulary(data, sets, dutch)
    teachers = [LinearTeacher(course.rows(sets), course.strength) for course in lessons.COURSES]
    # What the teachers know of single words is handed over at once, which passages would take long to do.
    leanings = [_LEANING * teacher.leanings(words) for teacher in teachers]
    network = Network.new(words, SHAPE, np.column_stack([_kept(work, word_vectors, words), *leanings]))
    network.dropout, network.word_dropout = 0.1, 0.03
    train = lessons.of_public_sets(sets, teachers, rng) + lessons.of_other_languages(sets, rng)
    train += lessons.of_stars(dutch[:5000], lambda texts: _kept(work, star_teacher, texts))
    return network, train, [example_of(row) for parts in sets.values() for row in parts.dev]
