"""From a data folder to the bundled headline model. Each stage is kept, so a second run resumes."""

from functools import cached_property, partial
from pathlib import Path

import numpy as np

from newsvane.model.predictions import Floats
from newsvane.model.tokens import tokenise
from newsvane_training.bigru import Network, Schedule, Shape, export, vocabulary_of
from newsvane_training.headlines import lessons, student, teacher, voting
from newsvane_training.headlines.courses import COURSES, Course
from newsvane_training.headlines.data import HEADLINE_LABELS, Data, Row
from newsvane_training.headlines.measuring import MEASURED_SETS
from newsvane_training.headlines.vectors import principal, word_vectors
from newsvane_training.stages import kept

WORDS, WORDS_READ, WORDS_TAUGHT = 120_000, 80_000, 45_000
SHAPE = Shape(width=32, grams=1 << 17, dense=192)
SCHEDULE = Schedule(epochs=8, batch=512, rate=5e-3, table_rate=0.2, damping=0.1, patience=8, muon=True)
PART = 5_000


class Teaching:
    """What one teacher hands on to the student. The teacher is made only if a stage needs it."""

    def __init__(self, course: Course, data: Data, work: Path) -> None:
        self._course, self._data, self._work = course, data, work

    def _own(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["lang"] in self._course.languages]

    def _path(self, stage: str) -> Path:
        return self._work / f"{self._course.name}-{stage}.msgpack"

    @cached_property
    def _teacher(self) -> voting.FastTeacher:
        course, checkpoint = self._course, self._work / f"{self._course.name}.pt"
        return voting.FastTeacher(
            teacher.fine_tune(course.base, course.rate, course.passes(self._data), checkpoint)
        )

    @cached_property
    def _jury(self) -> voting.Jury:
        data = self._data
        learned = data.labelled("train", *MEASURED_SETS, "invented") + data.added(*HEADLINE_LABELS)
        linears = voting.Linears(self._own(learned))
        return voting.Jury([self._teacher, linears], self._own(data.labelled("dev", *MEASURED_SETS)))

    def _vote(self, rows: list[Row]) -> list[Row]:
        return self._jury.vote(rows)  # Not handed over as `_jury.vote`, which would make the jury at once.

    def taught(self) -> list[Row]:
        rows = self._own(kept(self._work / "lessons.msgpack", partial(lessons.choose, self._data)))
        parts = (
            kept(self._path(f"taught-{at:06}"), partial(self._vote, rows[at : at + PART]))
            for at in range(0, len(rows), PART)
        )
        return [row for part in parts for row in part]

    def readings(self, words: list[str], texts: list[Row]) -> Floats:
        """The teacher's reading of the commonest words of its languages, and zeros for the others."""

        def read() -> Floats:
            common = vocabulary_of([row["text"] for row in self._own(texts)], WORDS_TAUGHT)
            places = {key: place for place, key in enumerate(_keys(words))}
            chosen = [places[key] for key in _keys(common) if key in places]
            readings = np.zeros((len(words), 48), np.float32)
            readings[chosen] = principal(self._teacher.readings([words[place] for place in chosen]), 48)
            return readings

        return kept(self._path("readings"), read)


def _keys(words: list[str]) -> list[int]:
    tokens = tokenise(words)
    return list(tokens.keys[tokens.first[:-1]].tolist())


def _vocabulary_texts(data: Data) -> list[Row]:
    """Labelled rows count thrice, and Dutch ones, the scarcest, twice."""
    labelled = data.labelled("train", *MEASURED_SETS, "invented", "twitter_financial_news")
    dutch = [row for row in data.unlabelled if row["lang"] == "nl"]
    return labelled * 3 + data.added(*HEADLINE_LABELS) + data.unlabelled + dutch


def starting_vectors(data: Data, work: Path, teachings: list[Teaching]) -> tuple[list[str], Floats]:
    """Each word starts from a sentence encoder's vectors for it, and from the teachers' readings of it."""
    texts = _vocabulary_texts(data)
    words = kept(work / "words.msgpack", lambda: vocabulary_of([row["text"] for row in texts], WORDS))
    encoded = kept(work / "vectors.msgpack", lambda: word_vectors(words, WORDS_READ))
    vectors = np.concatenate([encoded, *(each.readings(words, texts) for each in teachings)], axis=1)
    return words, vectors * np.float32(0.2)  # At full size they drive the gates into saturation.


def reproduce(data: Path, out: Path, work: Path) -> str:
    """Write the model to `out`, and return its name."""
    sets = Data(data)
    sets.labelled("train", *MEASURED_SETS)  # A wrong folder is refused before anything is made.
    work.mkdir(parents=True, exist_ok=True)
    teachings = [Teaching(course, sets, work) for course in COURSES]
    taught = [row for each in teachings for row in each.taught()]
    words, vectors = starting_vectors(sets, work, teachings)
    network = Network.new(words, SHAPE, vectors)
    network.dropout, network.word_dropout = 0.15, 0.2
    student.train(network, student.examples(sets, taught), SCHEDULE, sets)
    return export(network, out)
