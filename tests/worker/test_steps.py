"""Fails each step of a batch in turn: nothing is committed before it is written and counted."""

from types import SimpleNamespace

import pytest

from newsvane import Scorer
from newsvane.config.state import Config
from newsvane.model import Model
from newsvane_streams.worker.flood import Flood
from newsvane_streams.worker.scoring import Scoring
from tests.chaos.mutants import mutant
from tests.chaos.run import lag
from tests.support import consume, eventually, produce, start_role
from tests.support.recount import differences, latest, stored


@pytest.mark.parametrize("fault", ["fail-each-step-once", "die-before-produce", "die-before-counting"])
def test_a_failed_step_loses_nothing(settings, tmp_path, fault):
    produce(settings, "headlines", [{"id": str(n), "title": f"Zorvex loses case {n}"} for n in range(20)])
    first = start_role(settings, "worker", env=mutant(fault, folder=tmp_path))
    if fault.startswith("die"):
        assert first.process.wait(90) == 9
        start_role(settings, "worker")

    def whole():
        records = consume(settings, "scored.headlines", 20)
        return len(latest(records)) == 20 and stored(settings) and differences(settings, records) == {}

    eventually(whole)
    assert "injected" in first.output


@pytest.mark.parametrize("busy", [[], ["linger"]])
def test_a_worker_that_stops_commits_what_it_had_put_off(settings, tmp_path, busy):
    worker = start_role(settings, "worker", env=mutant("commit-seldom", *busy, folder=tmp_path))
    for count in (1, 2):
        produce(settings, "headlines", [{"title": f"Zorvex loses case {count}"}])
        consume(settings, "scored.headlines", count)
    assert busy or lag(settings) > 0
    worker.process.terminate()
    assert worker.process.wait(30) == 0
    assert lag(settings) == 0


def test_a_record_that_breaks_the_model_dies_alone():
    class Brittle:
        name = "brittle"
        model = Model.load()

        def predict(self, texts, spans):
            if "poison" in texts:
                raise ArithmeticError
            return self.model.predict(texts, spans)

    values = [b'{"title": "a"}', b"junk", b'{"title": "poison"}', b'{"title": "b"}', b'{"title": "c"}']
    records = [
        SimpleNamespace(topic="in", partition=0, offset=offset, timestamp=1, key=None, value=value)
        for offset, value in enumerate(values)
    ]
    outputs = Scoring(Scorer(model=Brittle()), "reviews").score(Config(), records)
    assert [record.title for record in outputs.headlines] == ["a", "b", "c"]
    assert [(letter.offset, letter.reason[:9]) for letter in outputs.dead] == [
        (1, "Malformed"),
        (2, "Scoring f"),
    ]


def test_a_flood_is_most_of_a_minute_and_passes():
    flood = Flood()
    assert flood.problem(0, scored=0, dead=99) is None
    assert flood.problem(1, scored=1000, dead=500) is None
    assert "1,599" in flood.problem(30, scored=0, dead=1000)
    assert flood.problem(91, scored=1, dead=0) is None
