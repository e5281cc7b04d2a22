"""Names that are also words, people or places. The headlines are invented, and none is a close call."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane import Scorer, Watchlist
from newsvane.config.entries import Company
from newsvane.records import Review
from newsvane.watchlist.coverage import Survey


@pytest.mark.parametrize(
    ("name", "company", "other"),
    [
        (
            "Orange",
            "Panne géante : le régulateur sanctionne Orange",
            "Vietnam still suffers from Agent Orange",
        ),
        ("Total", "Le bénéfice de Total recule", "Un chaos total sur les routes"),
        ("Shell", "Shell cuts its dividend", "Shoppers shell out for eggs"),
        ("Target", "target shares fall after profit warning", "analyst raises price target"),
        ("Target", "Target Shares Fall After Profit Warning", "Analyst Raises Belvix Price Target To $40"),
        (
            "Action",
            "Winkelketen Action sluit tien filialen",
            "Lawyers File Class Action Lawsuit Against Belvix",
        ),
        ("Next", "Retailer Next warns on profits", "Next week will bring rain"),
        ("Vinci", "Vinci remporte un contrat", "Un dessin de Léonard de Vinci exposé au musée"),
        ("Jumbo", "Supermarkt Jumbo verhoogt prijzen", "Renner van Jumbo-Visma wint etappe"),
        ("NAM", "Bonden en NAM in overleg", "De drukte nam toe"),
        ("3M", "3M settles a lawsuit", "Belvix raises $3M, and fears a 3m fine"),
        ("The Gap", "Sales fall at The Gap", "The gap between rich and poor widens"),
        ("General Motors", "Talks at General Motors collapse", "In general motors run hot"),
        ("Sky", "Comcast bids for Sky", "$SKY drops"),
    ],
)
def test_context_tells_the_company_from_the_word(name, company, other):
    assert [match.row for match in Watchlist([name]).find_all([company, other])] == [0]


def test_a_name_that_is_no_word_matches_in_any_context():
    texts = ["Jan Belvix Jansen wint de etappe", "un belvix", "Hyundai Open: rain stops play"]
    assert [match.row for match in Watchlist(["Belvix", "Hyundai"]).find_all(texts)] == [0, 1, 2]


def test_the_use_that_is_the_company_gives_the_span():
    text = "Vigilance orange : le réseau de l'opérateur Orange en panne"
    assert [match.start for match in Watchlist(["Orange"]).find_all([text])] == [text.index("Orange")]


def test_a_required_word_outranks_the_context():
    watchlist = Watchlist([Company(id="orange", name="Orange", require=("Vietnam",))])
    assert len(watchlist.find_all(["Vietnam still suffers from Agent Orange"])) == 1


def test_the_subject_of_a_review_is_never_doubted():
    reviews = [Review(text="Prima", subject="action"), Review(text="Prima", source="action.com")]
    assert [len(record.companies) for record in Scorer(Watchlist(["Action"])).reviews(reviews)] == [1, 1]


def test_check_counts_what_was_taken_for_something_else():
    survey = Survey(Watchlist(["Orange"]))
    survey.add(["Orange supprime 500 postes", "Vietnam still suffers from Agent Orange", "Alerte orange"])
    assert [(each.hits, each.doubted) for each in survey.report()] == [(1, 1)]


HOMONYMS = Watchlist(["Orange", "BAM", "La Poste"])
PIECES = st.sampled_from(["Orange", "ORANGE", "Bam", "la Poste", " ", ": ", "İß", "_", "\n"]) | st.text(
    max_size=4
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(PIECES, max_size=8).map("".join), max_size=4))
def test_doubt_only_removes_matches_and_ignores_the_rest_of_the_batch(texts):
    def named(texts, **options):
        return {(texts[match.row], match.company.id) for match in HOMONYMS.find_all(texts, **options)}

    assert named(texts) <= named(texts, doubt=False)
    assert named(texts) == {pair for text in texts for pair in named([text])}
