"""What the review model learns from: whole reviews, taught passages, and stand-ins for Dutch and English."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from newsvane.model.predictions import Floats
from newsvane_training.bigru import Example
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split
from newsvane_training.reviews.gloss import glossed
from newsvane_training.reviews.sets import SETS, invented
from newsvane_training.reviews.teachers import LinearTeacher
from newsvane_training.training import example_of

_WEIGHTS = {"polarity_v2": 2.0, "allocine_rated": 2.0}
_CLAUSE = re.compile(r"(?<=[.!?])\s+|, (?:maar|but) ")


class Course(NamedTuple):
    """Sets that share a teacher."""

    names: Sequence[str]
    strength: float  # the teacher's C
    cover: float  # how many times over the sets' words are cut into passages
    runs: Sequence[int]  # how many runs of words a passage may join

    def rows(self, sets: Mapping[str, Split]) -> list[Labelled]:
        return [row for name in self.names for row in sets[name].train]


COURSES = (
    Course(SETS[:1], 100, 3.0, (1, 1, 2, 2, 4, 4, 8, 16)),
    Course(SETS[1:2], 4, 0.15, (1, 2)),
    Course(SETS[2:], 30, 2.0, (1, 1, 2, 4)),
)


def passages(texts: Sequence[str], course: Course, rng: random.Random) -> list[str]:
    """Runs of words, joined from several reviews: close calls, in which recognising a review tells nothing."""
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


def of_public_sets(
    sets: Mapping[str, Split], teachers: Sequence[LinearTeacher], rng: random.Random
) -> list[Example]:
    examples = [example_of(row, _WEIGHTS.get(name, 1.0)) for name in SETS for row in sets[name].train]
    for course, teacher in zip(COURSES, teachers, strict=True):
        texts = passages([row.text for row in course.rows(sets)], course, rng)
        examples += _taught(texts, teacher(texts))
    return examples


def of_other_languages(sets: Mapping[str, Split], rng: random.Random) -> list[Example]:
    """Short French reviews glossed into Dutch and English, and the invented reviews, alone and in pairs."""
    short = [row for name in SETS[1:] for row in sets[name].train if len(row.text) < 400]
    examples = [
        Example(glossed(row.text, lang, rng), example_of(row).targets, weight=0.5)
        for lang, share in (("nl", 0.7), ("en", 0.35))
        for row in short
        if rng.random() < share
    ]
    written = invented("train")
    for row in written * 4:
        alike = rng.choice([other for other in written if (other.lang, other.label) == (row.lang, row.label)])
        examples += [example_of(row), Example(f"{row.text} {alike.text}", example_of(row).targets)]
    return examples


def of_stars(dutch_words: Sequence[str], teacher: Callable[[Sequence[str]], Floats]) -> list[Example]:
    """The clauses of the invented reviews, and the common Dutch words of which the teacher is sure."""
    clauses = [
        part for row in invented("train") if len(parts := _CLAUSE.split(row.text)) > 1 for part in parts
    ]
    tones = teacher([*clauses, *dutch_words])
    words = _taught(dutch_words, tones[len(clauses) :])
    sure = [word for word in words if max(word.targets["tone"]) > 0.7]
    return 2 * (_taught(clauses, tones[: len(clauses)]) + sure)
