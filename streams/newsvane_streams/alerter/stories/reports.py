"""A company's latest headlines, and the story that a new one belongs to.

The few reports nearest in gist and time are compared with it word by word. Each gives odds that the two tell
of one event. If those add up, it joins the story with the best odds; otherwise it opens one.
"""

from typing import NamedTuple

import numpy as np

from newsvane.model.predictions import Floats
from newsvane.records import Mention, Risk
from newsvane_streams.alerter.stories.lexicon import SIZE
from newsvane_streams.alerter.stories.wording import MAX_WORDS, STEMS, text_of, wording

MAX_REPORTS = 256
FEATURES = ("shared words", "gist", "time apart", "another language", "another risk", "bias")
WEIGHTS = np.array([9.0, 3.7, -5.0, 0.4, -0.3, -2.0], np.float32)  # Fitted by benchmarks/stories.py.
LEAST_ODDS = 1.6
# However many reports there are, being near in time never makes a story without some likeness.
LEAST_LIKENESS = 0.1

_SHORTLIST = 8
_TWO_DAYS, _HORIZON = 2 * 86_400, 7 * 86_400
_UNRELATED, _THE_SAME = 0.25, 0.8  # Cosines between two words.


class Report(NamedTuple):
    time: float
    text: tuple[str, str]
    lang: str
    risk: Risk | None
    story: str


class Links(NamedTuple):
    """The shortlisted reports' stories, and for each a row of `FEATURES`."""

    stories: list[str]
    features: Floats


def news_time(mention: Mention) -> float:
    """Unix seconds. Nothing is published after it is fetched, whatever its feed says."""
    return min(mention.published_at, mention.fetched_at).timestamp()


def choose(links: Links, weights: Floats = WEIGHTS, least_odds: float = LEAST_ODDS) -> str | None:
    odds = np.exp(links.features @ weights)
    likeness = links.features[:, :2].mean(1)
    if not links.stories or odds.sum() < least_odds or likeness.max() < LEAST_LIKENESS:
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

    def add(self, mention: Mention, story: str) -> bool:
        """Returns False for history that is too old to keep: a rescore must not push out today's news."""
        report = Report(news_time(mention), text_of(mention), mention.lang[:2], mention.company.risk, story)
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
        new, ages = wording(*text_of(mention)), news_time(mention) - self._times
        near = np.flatnonzero(np.abs(ages) <= _HORIZON)
        if not len(near):
            return Links([], np.zeros((0, len(FEATURES)), np.float32))
        gists = (self._gists.astype(np.float32) @ new.gist)[near] / 255
        apart = np.log1p(np.abs(ages[near]) / _TWO_DAYS)
        best = np.argsort(0.2 * apart - gists, kind="stable")[:_SHORTLIST]
        reports = [self._reports[slot] for slot in near[best].tolist()]
        others = [wording(*report.text) for report in reports]

        # A word that this company's news has long been using says little about which event this is.
        usual = np.bincount(self._stems[ages > _TWO_DAYS].ravel(), minlength=STEMS)
        ours = new.weights / np.sqrt(1 + 2 * usual[new.stems])
        stems = np.concatenate([other.stems for other in others])
        theirs = np.concatenate([other.weights for other in others]) / np.sqrt(1 + 2 * usual[stems])
        starts = np.cumsum([0, *(len(other.stems) for other in others[:-1])])
        vectors = np.concatenate([other.vectors for other in others], axis=1)
        cosines = (new.vectors @ vectors.transpose(0, 2, 1)).max(0)
        alike = np.minimum(np.maximum(cosines - _UNRELATED, 0) / (_THE_SAME - _UNRELATED), 1)
        covered = ours @ np.maximum.reduceat(alike, starts, axis=1) / ours.sum()
        covering = np.add.reduceat(theirs * alike.max(0), starts) / np.add.reduceat(theirs, starts)

        lang, risk = mention.lang[:2], mention.company.risk
        columns = (
            np.sqrt(covered * covering),
            gists[best],
            apart[best],
            [report.lang != lang for report in reports],
            [bool(risk and report.risk and report.risk != risk) for report in reports],
            [1] * len(reports),
        )
        return Links([report.story for report in reports], np.array(columns, np.float32).T)

    def _read(self) -> None:
        if missing := len(self._reports) - len(self._times):
            self._times = np.concatenate([self._times, np.zeros(missing)])
            self._gists = np.concatenate([self._gists, np.zeros((missing, 2 * SIZE), np.int8)])
            self._stems = np.concatenate([self._stems, np.zeros((missing, MAX_WORDS), np.int16)])
        for slot in self._unread:
            read = wording(*self._reports[slot].text)
            self._times[slot] = self._reports[slot].time
            self._gists[slot] = np.rint(read.gist * 255).clip(-127, 127)
            self._stems[slot] = 0
            self._stems[slot, : len(read.stems)] = read.stems
        self._unread.clear()
