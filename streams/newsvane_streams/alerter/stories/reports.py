"""A company's latest headlines, and the story that a new one belongs to.

The few reports nearest in gist and time are compared with it word by word. Each gives odds that the two tell
of one event. If those add up, it joins the story with the best odds; otherwise it opens one.
"""

from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsvane.lexicon import SIZE
from newsvane.model.predictions import Floats
from newsvane.records import Mention
from newsvane_streams.alerter.stories.wording import MAX_WORDS, STEMS, Wording, text_of, vectors_of, wording

MAX_REPORTS = 256
# Each feature's weight in the log-odds, as benchmarks/stories.py fits them.
FEATURES = {
    "shared words": 1.54,
    "shared in translation": 1.1,
    "new words": -0.73,
    "a word spelt alike": 0.62,
    "meaning": 1.77,
    "time apart": -6.36,
    "rank": -0.44,
    "bias": 4.18,
}
WEIGHTS = np.array(list(FEATURES.values()), np.float32)
LEAST_ODDS = 1.8

_SHORTLIST = 8
_USUAL_CROWD = 12  # Among more stories than this, a likeness is more often chance.
_RANKS = np.log1p(np.arange(_SHORTLIST))
_DAY = 86_400
_USUAL_AFTER, _FADING, _HORIZON = 2 * _DAY, 3 * _DAY, 7 * _DAY
_UNRELATED, _THE_SAME = 0.3, 0.95  # Cosines between two words.


class Report(NamedTuple):
    time: float
    text: tuple[str, str]
    lang: str
    story: str


class Links(NamedTuple):
    """The shortlisted reports' stories, and for each a row of `FEATURES`. `crowd` counts recent stories."""

    stories: list[str]
    features: Floats
    crowd: int


def news_time(mention: Mention) -> float:
    """Unix seconds. Nothing is published after it is fetched, whatever its feed says."""
    return min(mention.published_at, mention.fetched_at).timestamp()


def _likely_time(mention: Mention) -> float:
    """A date without a time reads as midnight, and noon is the better guess."""
    time = news_time(mention)
    return time if time % _DAY else time + _DAY / 2


def choose(links: Links, weights: Floats = WEIGHTS, least_odds: float = LEAST_ODDS) -> str | None:
    odds = np.exp(links.features @ weights)
    if odds.sum() < least_odds * max(1, links.crowd / _USUAL_CROWD):
        return None
    by_story = dict.fromkeys(links.stories, 0.0)
    for story, share in zip(links.stories, odds.tolist(), strict=True):
        by_story[story] += share
    return max(by_story, key=by_story.__getitem__)


class Reports:
    """A ring. Its arrays are filled only when a headline is compared, which keeps restoring it cheap."""

    def __init__(self) -> None:
        self._reports: list[Report] = []
        self._added = 0
        self._unread: set[int] = set()
        self._times = np.zeros(0)
        self._gists = np.zeros((0, 2 * SIZE), np.int8)
        self._stems = np.zeros((0, MAX_WORDS), np.int16)
        self._weights = np.zeros((0, MAX_WORDS), np.float16)
        self._words: dict[int, tuple[str, ...]] = {}

    def __len__(self) -> int:
        return len(self._reports)

    def add(self, mention: Mention, story: str) -> bool:
        """Returns False for history that is too old to keep: a rescore must not push out today's news."""
        report = Report(_likely_time(mention), text_of(mention), mention.lang, story)
        slot = self._added % MAX_REPORTS
        if slot == len(self._reports):
            self._reports.append(report)
        elif mention.backfill and report.time < self._reports[slot].time:
            return False
        self._reports[slot] = report
        self._unread.add(slot)
        self._added += 1
        return True

    def story_of(self, mention: Mention) -> str | None:
        return choose(self.links(mention))

    def links(self, mention: Mention) -> Links:
        self._read()
        new, ages = wording(*text_of(mention)), _likely_time(mention) - self._times
        apart = np.abs(ages)
        near = np.flatnonzero(apart <= _HORIZON)
        if not len(near):
            return Links([], np.zeros((0, len(FEATURES)), np.float32), 0)
        gists, faded = self._gists[near].astype(np.float32), np.log1p(apart[near] / _FADING)
        best = np.argsort(0.3 * faded - gists @ new.gist / 255, kind="stable")[:_SHORTLIST]
        slots = near[best].tolist()
        shared, unshared, spelt = self._overlap(new, slots, self._stems[ages > _USUAL_AFTER])
        columns = (
            np.log(shared + 0.03),  # Steep near 0, so that nearness in time alone never makes a story.
            shared * [self._reports[slot].lang != mention.lang for slot in slots],
            np.log1p(unshared),
            spelt,
            gists[best, :SIZE] @ new.gist[:SIZE] * (2 / 255),
            faded[best],
            _RANKS[: len(slots)],
            [1] * len(slots),
        )
        crowd = len({self._reports[slot].story for slot in np.flatnonzero(apart <= _USUAL_AFTER).tolist()})
        return Links([self._reports[slot].story for slot in slots], np.array(columns, np.float32).T, crowd)

    def _overlap(
        self, new: Wording, slots: list[int], earlier: NDArray[np.int16]
    ) -> tuple[Floats, Floats, Floats]:
        """For each report: the share of words in common, the weight of the new ones, the closest spelling."""
        # A word that this company's news has long been using says little about which event this is.
        usual = np.bincount(earlier.ravel(), minlength=STEMS)
        ours = new.weights / np.sqrt(1 + 2 * usual[new.stems])
        stems = self._stems[slots]
        theirs = (self._weights[slots] / np.sqrt(1 + 2 * usual[stems]))[stems > 0]
        words = [self._words[slot] for slot in slots]
        starts = [0, *accumulate(map(len, words[:-1]))]
        cosines = vectors_of(new.words) @ vectors_of(chain(*words)).transpose(0, 2, 1)
        meant, spelt = np.minimum(np.maximum(cosines - _UNRELATED, 0) / (_THE_SAME - _UNRELATED), 1)
        alike = np.maximum(meant, spelt)
        covered, total = ours @ np.maximum.reduceat(alike, starts, axis=1), ours.sum()
        covering = np.add.reduceat(theirs * alike.max(0), starts) / np.add.reduceat(theirs, starts)
        return np.sqrt(covered / total * covering), total - covered, np.maximum.reduceat(spelt.max(0), starts)

    def _read(self) -> None:
        if len(self._reports) > len(self._times):
            more = min(2 * len(self._reports), MAX_REPORTS) - len(self._times)
            self._times = np.concatenate([self._times, np.full(more, np.inf)])
            self._gists = np.concatenate([self._gists, np.zeros((more, 2 * SIZE), np.int8)])
            self._stems = np.concatenate([self._stems, np.zeros((more, MAX_WORDS), np.int16)])
            self._weights = np.concatenate([self._weights, np.zeros((more, MAX_WORDS), np.float16)])
        for slot in self._unread:
            read = wording(*self._reports[slot].text)
            self._times[slot], self._words[slot] = self._reports[slot].time, read.words
            self._gists[slot] = np.rint(read.gist * 255).clip(-127, 127)
            self._stems[slot] = read.stems + [0] * (MAX_WORDS - len(read.stems))
            self._weights[slot, : len(read.stems)] = read.weights
        self._unread.clear()
