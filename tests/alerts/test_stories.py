"""Which headlines are one story."""

import random
import string

import pytest

from newsvane.settings.alerts import AlertSettings
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.decider import take
from newsvane_streams.alerter.memory import MAX_STORIES, Memory
from newsvane_streams.alerter.policy import Policy
from newsvane_streams.alerter.stories.reports import MAX_REPORTS
from tests.support.mentions import EVENTS, mention

POLICY = Policy(AlertSettings())
LAYOFFS = "Acme cuts 3,000 jobs and closes Ghent factory"


def stories(*mentions):
    return len({decision.story for decision in backtest(mentions, POLICY)})


@pytest.mark.parametrize(
    ("title", "lang"),
    [
        ("ACME CUTS 3,000 JOBS AND CLOSES GHENT FACTORY", "en"),
        ("Ghent plant to close as Acme lays off 3,000 workers", "en"),
        ("Acme schrapt 3.000 banen en sluit fabriek in Gent", "nl"),
        ("Acme supprime 3 000 emplois et ferme son usine de Gand", "fr"),
    ],
)
def test_one_event_in_other_words_and_languages(title, lang):
    assert stories(mention(LAYOFFS), mention(title.replace("ACME", "Acme"), 3, lang=lang)) == 1


def test_other_events_of_the_same_hour_stay_apart():
    assert stories(*map(mention, EVENTS)) == len(EVENTS)


@pytest.mark.parametrize("other", EVENTS[:4])
def test_a_widely_told_story_swallows_no_other(other):
    assert stories(*(mention(LAYOFFS, source=str(n)) for n in range(40)), mention(other, 0.1)) == 2


def test_the_same_words_next_quarter_are_another_story():
    assert stories(mention("Profit slumps at Acme"), mention("Profit slumps at Acme", 24 * 90, id="q2")) == 2


@pytest.mark.parametrize(
    "title", ["Acme", "Acme?!", "Acme 倒産", "Acme " + "x" * 1900, "Acme " + "no " * 600]
)
def test_a_headline_without_telling_words(title):
    assert stories(mention(LAYOFFS), mention(title, 1), mention(title, 2, source="b")) == 2


def test_a_company_with_thousands_of_stories_keeps_a_bounded_memory_and_still_groups():
    pick, memory = random.Random(0), Memory()
    words = ["".join(pick.choices(string.ascii_lowercase, k=7)) for _ in range(1500)]
    titles = [f"Acme {' '.join(pick.sample(words, 6))}" for _ in range(1200)]
    opened = {take(mention(title, n / 100), memory, POLICY).story for n, title in enumerate(titles)}
    history = memory.companies["acme"]
    assert len(opened) > 0.95 * len(titles)
    assert (len(history.reports), len(history.stories)) == (MAX_REPORTS, MAX_STORIES)
    assert take(mention(titles[-100], 12, source="b"), memory, POLICY).story in opened


def test_a_rescore_of_old_news_does_not_push_out_todays():
    memory = Memory()
    take(mention(LAYOFFS), memory, POLICY)
    for n in range(MAX_REPORTS + 10):
        take(mention(f"Acme opens shop {n}", -24 * 9 - n * 200, backfill=True), memory, POLICY)
    assert take(mention(LAYOFFS, 1, source="b"), memory, POLICY).reason == "same_story"
