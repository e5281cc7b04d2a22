"""From a data folder to the bundled headline model. Each stage is kept, so a second run resumes."""

import json
import logging
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from newsvane_training.bigru import Network, Schedule, Shape, export, vocabulary_of
from newsvane_training.headlines import lessons, student, teacher, voting
from newsvane_training.headlines.data import COMPANY_SETS, Data, Row, read
from newsvane_training.headlines.measuring import MEASURED_SETS
from newsvane_training.headlines.vectors import word_vectors

WORDS, WORDS_READ = 120_000, 80_000
SHAPE = Shape(width=32, grams=1 << 17, dense=128)
SCHEDULE = Schedule(epochs=3, batch=256)
REAL = {"nl": 36_000, "fr": 30_000, "en": 40_000}
RECOMBINED = 28_000  # in each language
PART = 5_000
log = logging.getLogger(__name__)


def _kept(path: Path, make: Callable[[], list[Row]]) -> list[Row]:
    if not path.exists():
        log.info("making %s", path)
        path.with_suffix(".part").write_text("".join(json.dumps(row) + "\n" for row in make()))
        path.with_suffix(".part").replace(path)
    return read(path)


def new_network(data: Data, work: Path, shape: Shape) -> Network:
    path = work / "vectors.npz"
    if not path.exists():
        log.info("making %s", path)
        labelled = data.labelled("train", *MEASURED_SETS, "invented", "twitter_financial_news")
        dutch = [row for row in data.unlabelled if row["lang"] == "nl"]  # the scarcest, so counted twice
        words = vocabulary_of([row["text"] for row in labelled * 3 + data.unlabelled + dutch], WORDS)
        np.savez(work / "part.npz", words=words, vectors=word_vectors(words, WORDS_READ))
        (work / "part.npz").replace(path)
    saved = np.load(path)
    return Network.new(saved["words"].tolist(), shape, saved["vectors"])


def choose_lessons(data: Data) -> list[Row]:
    """Headlines for the teacher to label, with their names marked."""
    rng, labelled = random.Random(0), student.Labelled.of(data)
    known = {row["text"] for row in labelled.companies}
    names = lessons.Names(labelled.companies, [*known, *(row["text"] for row in data.unlabelled)])
    named = [r for r in data.labelled("train", *COMPANY_SETS, "sentfin") + data.added() if r["entities"]]
    chosen = []
    for language, count in REAL.items():
        like = [r for r in named + data.labelled("train", "ecosent") if r["lang"] == language]
        free = [r for r in data.unlabelled if r["lang"] == language and r["text"] not in known]
        alike = lessons.most_alike([r for r in free if len(r["text"]) < 120], like, count, rng)
        chosen += (marked := names.mark(alike))
        own = [r for r in named if r["lang"] == language]
        chosen += lessons.recombined(own, marked[: len(own)], RECOMBINED, rng)
    return rng.sample(chosen, len(chosen))


def teach(data: Data, work: Path) -> list[Row]:
    rows = _kept(work / "lessons.jsonl", lambda: choose_lessons(data))
    parts = {work / f"taught-{at:06}.jsonl": rows[at : at + PART] for at in range(0, len(rows), PART)}
    if missing := [path for path in parts if not path.exists()]:
        voters = (
            voting.FastTeacher(teacher.fine_tune(teacher.passes_of(data), work / "teacher.pt")),
            voting.Linears(data.labelled("train", *MEASURED_SETS, "invented") + data.added()),
        )
        dev = data.labelled("dev", *MEASURED_SETS)
        shares = voting.shares_of([voter.opinion(dev) for voter in voters], dev)
        log.info("shares of the vote: %s", shares)
        for path in missing:
            opinions = [voter.opinion(parts[path]) for voter in voters]
            _kept(path, partial(voting.vote, parts[path], opinions, shares))
    return [row for path in parts for row in read(path)]


def reproduce(data: Path, out: Path, work: Path) -> str:
    """Write the model to `out`, and return its name. It takes about two hours on one core."""
    sets = Data(data)
    made = student.Labelled.of(sets)
    work.mkdir(parents=True, exist_ok=True)
    taught = teach(sets, work)
    network = new_network(sets, work, SHAPE)
    student.train(network, student.examples(made, taught, 2), SCHEDULE, sets)
    return export(network, out)
