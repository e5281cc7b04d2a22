import pytest

from newsvane import NewsvaneError, Scorer, Watchlist
from newsvane.config.entries import Company
from newsvane.records import Headline, Review


@pytest.fixture(scope="module")
def scorer():
    return Scorer(Watchlist([Company(id="z", name="Zorvex"), Company(id="k", name="Kwelder")]))


def test_each_company_gets_a_verdict_at_its_place(scorer):
    bad, plain = scorer.score(["📉 Zorvex files for bankruptcy after fraud probe", "What to watch this week"])
    (verdict,) = bad.companies
    assert (verdict.id, bad.title[verdict.start : verdict.end], verdict.label) == ("z", "Zorvex", "negative")
    assert verdict.gravity in ("material", "grave") and verdict.risk
    assert verdict.score == pytest.approx(verdict.probabilities.positive - verdict.probabilities.negative)
    assert plain.companies == ()


def test_entities_replace_the_watchlists_matches(scorer):
    rows = [Headline(title="Zorvex sues Quillmark")] * 3
    scored = scorer.headlines(rows, entities=[[(12, 21), (0, 6)], [], None])
    assert [[c.name for c in record.companies] for record in scored] == [
        ["Quillmark", "Zorvex"],
        [],
        ["Zorvex"],
    ]
    with pytest.raises(NewsvaneError, match="outside"):
        scorer.headlines(rows[:1], entities=[[(5, 99)]])


@pytest.mark.parametrize(
    ("title", "supplied", "expected"),
    [
        ("Zorvex schrapt honderden banen na slecht jaar", None, ("nl", False)),
        ("Zorvex schrapt honderden banen na slecht jaar", "NL-be", ("nl", False)),
        ("Zorvex supprime des centaines d'emplois", "French", ("fr", False)),
        ("Zorvex streicht nach einem schwachen Jahr Hunderte Stellen", None, ("und", True)),
        ("Zorvex pleite", "de", ("de", True)),
    ],
)
def test_language_is_settled(scorer, title, supplied, expected):
    (record,) = scorer.headlines([Headline(title=title, lang=supplied)])
    assert (record.lang, record.foreign) == expected


def test_a_review_counts_for_its_subject_not_its_text(scorer):
    (review,) = scorer.reviews([Review(text="Worse than Kwelder, a terrible service.", subject="Zorvex")])
    assert [(c.id, c.label) for c in review.companies] == [("z", review.label)]


def test_a_missing_value_is_named(scorer):
    with pytest.raises(NewsvaneError, match="Text 1 is nan"):
        scorer.score(["fine", float("nan")])
