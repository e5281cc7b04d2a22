"""From a data folder to the bundled headline model. Each stage is kept, so a second run resumes."""

import json
import logging
import random
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from newsvane_training.bigru import Network, Schedule, Shape, export, vocabulary_of
from newsvane_training.headlines import lessons, student, teacher, voting
from newsvane_training.headlines.data import COMPANY_SETS, Data, Row, read
from newsvane_training.headlines.measuring import MEASURED_SETS
from newsvane_training.headlines.vectors import principal, word_vectors

WORDS, WORDS_READ, WORDS_TAUGHT = 120_000, 80_000, 60_000
SHAPE = Shape(width=32, grams=1 << 17, dense=128)
SCHEDULE = Schedule(epochs=7, batch=256, rate=3e-3, table_rate=0.6, damping=0.1, patience=7)
# For each language, real headlines and recombined ones. The student lags its teacher most in Dutch.
LESSONS = {"nl": (56_000, 78_000), "fr": (30_000, 28_000), "en": (40_000, 28_000)}
ECONOMY_LESSONS = 20_000
PART = 5_000
log = logging.getLogger(__name__)


def _kept(path: Path, make: Callable[[], list[Row]]) -> list[Row]:
    if not path.exists():
        log.info("making %s", path)
        path.with_suffix(".part").write_text("".join(json.dumps(row) + "\n" for row in make()))
        path.with_suffix(".part").replace(path)
    return read(path)


def _kept_arrays(path: Path, make: Callable[[], dict[str, Any]]) -> Any:
    if not path.exists():
        log.info("making %s", path)
        np.savez(path.with_name("part.npz"), **make())
        path.with_name("part.npz").replace(path)
    return np.load(path)


def new_network(data: Data, work: Path, taught_by: Callable[[], voting.FastTeacher]) -> Network:
    """Each word starts from a sentence encoder's vectors for it, and from the teacher's reading of it."""

    def encoded() -> dict[str, Any]:
        labelled = data.labelled("train", *MEASURED_SETS, "invented", "twitter_financial_news")
        dutch = [row for row in data.unlabelled if row["lang"] == "nl"]  # the scarcest, so counted twice
        words = vocabulary_of([row["text"] for row in labelled * 3 + data.unlabelled + dutch], WORDS)
        return {"words": words, "vectors": word_vectors(words, WORDS_READ)}

    saved = _kept_arrays(work / "vectors.npz", encoded)
    words = saved["words"].tolist()
    read = _kept_arrays(work / "readings.npz", lambda: {"states": taught_by().readings(words[:WORDS_TAUGHT])})
    readings = np.pad(principal(read["states"], 48), ((0, len(words) - len(read["states"])), (0, 0)))
    return Network.new(words, SHAPE, np.concatenate([saved["vectors"], readings], axis=1))


def choose_lessons(data: Data) -> list[Row]:
    """Headlines for the teacher to label, with their names marked."""
    rng, labelled = random.Random(0), student.Labelled.of(data)
    known = {row["text"] for row in labelled.companies}
    names = lessons.Names(labelled.companies, [*known, *(row["text"] for row in data.unlabelled)])
    named = [r for r in data.labelled("train", *COMPANY_SETS, "sentfin") + data.added() if r["entities"]]
    chosen = []
    for language, (count, recombined) in LESSONS.items():
        like = [r for r in named + data.labelled("train", "ecosent") if r["lang"] == language]
        free = [r for r in data.unlabelled if r["lang"] == language and r["text"] not in known]
        alike = lessons.most_alike([r for r in free if len(r["text"]) < 120], like, count, rng)
        chosen += (marked := names.mark(alike))
        own = [r for r in named if r["lang"] == language]
        chosen += lessons.recombined(own, marked[: len(own)], recombined, rng)
    chosen += lessons.recombined(data.labelled("train", "ecosent"), [], ECONOMY_LESSONS, rng)
    return rng.sample(chosen, len(chosen))


def teach(data: Data, work: Path, taught_by: Callable[[], voting.FastTeacher]) -> list[Row]:
    rows = _kept(work / "lessons.jsonl", lambda: choose_lessons(data))
    parts = {work / f"taught-{at:06}.jsonl": rows[at : at + PART] for at in range(0, len(rows), PART)}
    if missing := [path for path in parts if not path.exists()]:
        voters = (
            taught_by(),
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
    """Write the model to `out`, and return its name. It takes about two hours on one core with bfloat16."""
    sets = Data(data)
    made = student.Labelled.of(sets)
    work.mkdir(parents=True, exist_ok=True)

    @cache
    def taught_by() -> voting.FastTeacher:
        return voting.FastTeacher(teacher.fine_tune(teacher.passes_of(sets), work / "teacher.pt"))

    taught = teach(sets, work, taught_by)
    network = new_network(sets, work, taught_by)
    student.train(network, student.examples(made, taught), SCHEDULE, sets)
    return export(network, out)
