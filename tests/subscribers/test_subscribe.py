import json
from contextlib import closing
from itertools import islice

import pytest

from newsvane import NewsvaneError, client, subscribe
from newsvane.errors import FormatError
from newsvane.records import ScoredHeadline, encode
from newsvane.scorer import mentions_of
from newsvane.selection import Selection
from tests.support import eventually, produce, run_cli, start_role
from tests.support.scored import scored_headline

NEWS = [
    scored_headline("a", label="negative", Belvix="positive", Dorna="negative"),
    scored_headline("b", label="positive", Belvix="negative"),
    scored_headline("c", label="negative"),
]


def caught_up(settings, **options):
    return [(record.id, record.rev) for record in subscribe(settings=settings, follow=False, **options)]


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, "abc"),
        ({"label": "negative"}, "ac"),
        ({"company": "BELVIX N.V."}, "ab"),
        ({"company": "belvix", "label": "negative"}, "b"),
        ({"company": ["Dorna", "Other"], "label": ["neutral", "Negative"]}, "a"),
    ],
)
def test_with_a_company_the_label_is_that_companys(filters, ids):
    selection = Selection("scored", **filters)
    assert "".join(record.id for record in NEWS if selection.pick(encode(record))) == ids


def test_two_mentions_of_one_article_are_no_repeat():
    selection = Selection("mentions")
    picked = [selection.pick(encode(mention)) for mention in mentions_of(NEWS[0]) * 2]
    assert [each and each.company.id for each in picked] == ["belvix", "dorna", None, None]


def test_mistakes_are_refused_at_the_call():
    for options in (
        {"topic": "scores"},
        {"label": "bad"},
        {"start": "now"},
        {"topic": "dead", "company": "x"},
    ):
        with pytest.raises(NewsvaneError):
            subscribe(**options)
    with pytest.raises(FormatError):
        Selection("scored").pick(b'{"schema": 2}')


def test_a_repeat_is_dropped_and_an_edit_never(settings):
    first, edit = scored_headline("a", "1"), scored_headline("a", "2")
    produce(settings, "scored.headlines", [first, b"junk", first, edit, first, edit], key=b"a")
    assert caught_up(settings) == [("a", "1"), ("a", "2")]


def test_only_what_the_caller_finished_is_committed(settings):
    group = settings.kafka.group("test")
    produce(settings, "scored.headlines", NEWS, key=b"one partition")
    with pytest.raises(ZeroDivisionError):
        for record in subscribe("scored", group=group, settings=settings):
            assert isinstance(record, ScoredHeadline)
            1 / (record.id != "b")
    assert caught_up(settings, group=group) == [("b", "1"), ("c", "1")]
    assert caught_up(settings, group=group) == []


def test_a_slow_caller_gets_every_record_once(settings, monkeypatch):
    monkeypatch.setattr(client, "_COMMIT_SECONDS", 0)
    produce(settings, "scored.headlines", NEWS, key=lambda record: record.id.encode())
    with closing(subscribe(group=settings.kafka.group("test"), settings=settings)) as records:
        assert sorted(record.id for record in islice(records, 3)) == ["a", "b", "c"]


def test_a_group_that_began_at_the_latest_misses_nothing_between_runs(settings):
    options = {"group": settings.kafka.group("test"), "start": "latest"}
    produce(settings, "scored.headlines", NEWS[:1])
    assert caught_up(settings, **options) == []
    produce(settings, "scored.headlines", NEWS[1:2])
    assert caught_up(settings, **options) == [("b", "1")]


def test_tail_filters_and_stops_or_follows(settings):
    produce(settings, "scored.headlines", NEWS)
    done = run_cli(settings, "tail", "scored", "--no-follow", "--company", "Belvix", "--label", "negative")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["b"]
    tail = start_role(settings, "tail", "scored", "--limit", "1")
    eventually(lambda: "Waiting" in tail.output)
    produce(settings, "scored.headlines", [scored_headline("new")])
    assert tail.process.wait(90) == 0
    assert json.loads(tail.output.splitlines()[-1])["id"] == "new"
