"""What the review model learns from: whole reviews, taught passages, and stand-ins for Dutch and English."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from newsvane.model.predictions import LABELS, Floats
from newsvane_training.bigru import Example, one_hot
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split
from newsvane_training.reviews.gloss import glossed
from newsvane_training.reviews.phrases import composed
from newsvane_training.reviews.sets import SETS, invented
from newsvane_training.reviews.teachers import LinearTeacher
from newsvane_training.reviews.words import Words
from newsvane_training.training import example_of

_WEIGHTS = {"polarity_v2": 2.0, "allocine_rated": 2.0}
_COMPOSED = {"nl": 5000, "en": 5000, "fr": 2500}


class Course(NamedTuple):
    """Sets that share a teacher."""

    names: Sequence[str]
    strength: float  # the teacher's C
    neutral: float  # the weight of a neutral row: they are few, and otherwise never the likeliest label
    cover: float  # how many times over the sets' words are cut into passages
    runs: Sequence[int]  # how many runs of words a passage may join
    doubt: float = 0  # the teacher's share in a whole review's label, where stars and text often disagree

    def rows(self, sets: Mapping[str, Split]) -> list[Labelled]:
        return [row for name in self.names for row in sets[name].train]

    def weight(self, row: Labelled) -> float:
        return self.neutral if row.label == "neutral" else 1

    def teacher(self, sets: Mapping[str, Split], words: Words) -> LinearTeacher:
        rows, stars = self.rows(sets), words.leanings()
        known = np.column_stack([0.05 * stars, 0.1 * (stars - stars.clip(-1, 1)), 0.015 * words.vectors])
        return LinearTeacher(rows, [self.weight(row) for row in rows], self.strength, words.spellings, known)


COURSES = (
    Course(SETS[:1], 100, 1, 4.0, (1, 2, 2, 4, 4, 8, 16)),
    Course(SETS[1:2], 4, 1, 0.25, (1, 2), doubt=0.6),
    Course(SETS[2:], 30, 3, 1.2, (1, 1, 2, 4)),
)


def passages(texts: Sequence[str], course: Course, rng: random.Random) -> list[str]:
    """Runs of words, joined from several reviews: close calls, where knowing a review is no help."""
    reviews = [words for text in texts if (words := text.split())]
    ends = list(accumulate(map(len, reviews)))
    found, left = [], course.cover * ends[-1]
    while left > 0:
        passage: list[str] = []
        for words in rng.choices(reviews, cum_weights=ends, k=rng.choice(course.runs)):
            size = rng.randint(8, 40)
            start = rng.randrange(-size // 2, max(len(words) - size // 2, 1))
            passage += words[max(start, 0) : start + size]
        found.append(" ".join(passage))
        left -= len(passage)
    return found


def _taught(texts: Sequence[str], tones: Floats) -> list[Example]:
    return [Example(text, {"tone": tone}) for text, tone in zip(texts, tones, strict=True)]


def _softened(
    rows: Sequence[Labelled], course: Course, teacher: LinearTeacher, weight: float
) -> list[Example]:
    labels = np.array([np.multiply(one_hot(LABELS, row.label), course.weight(row)) for row in rows])
    texts = [row.text for row in rows]
    tones = (1 - course.doubt) * labels + (course.doubt * teacher(texts) if course.doubt else 0)
    return _taught(texts, weight * tones)


def of_public_sets(
    sets: Mapping[str, Split], teachers: Sequence[LinearTeacher], rng: random.Random
) -> list[Example]:
    examples = []
    for course, teacher in zip(COURSES, teachers, strict=True):
        for name in course.names:
            examples += _softened(sets[name].train, course, teacher, _WEIGHTS.get(name, 1))
        texts = passages([row.text for row in course.rows(sets)], course, rng)
        examples += _taught(texts, teacher(texts))
    return examples


def of_other_languages(sets: Mapping[str, Split], rng: random.Random) -> list[Example]:
    """Short French reviews glossed, invented reviews alone and in pairs, and composed ones."""
    short = [row for name in SETS[1:] for row in sets[name].train if len(row.text) < 400]
    examples = [
        Example(glossed(row.text, lang, rng), example_of(row).targets, weight=0.5)
        for lang, share in (("nl", 0.7), ("en", 0.5))
        for row in short
        if rng.random() < share
    ]
    written, alike = invented("train"), defaultdict(list)
    for row in written:
        alike[row.lang, row.label].append(row.text)
    for row in written:
        pair = f"{row.text} {rng.choice(alike[row.lang, row.label])}"
        examples += [example_of(row), example_of(row), Example(pair, example_of(row).targets)]
    return examples + [example for lang, count in _COMPOSED.items() for example in composed(lang, count, rng)]


def of_stars(words: Words) -> list[Example]:
    """Each word of whose tone the star teacher is sure."""
    taught = _taught(words.spellings[: len(words.tones)], words.tones)
    return [word for word in taught if max(word.targets["tone"]) > 0.75]
