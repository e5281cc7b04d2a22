"""What the alerter remembers. Only `record` changes it, so recording the stored decisions restores it."""

from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, TypeVar

from newsvane.alerts import EVERYONE, GRAVITY_RANK, Action, Alert, Decision, Digests, Reason
from newsvane.records import Mention
from newsvane_streams.alerter.baseline import Baseline
from newsvane_streams.alerter.policy import Policy, outlet_of
from newsvane_streams.alerter.stories import Reports, news_time

MAX_ARTICLES = 20_000  # Several batches, since a batch is what a crash replays.
MAX_STORIES = 512  # For each company, as are the next two.
MAX_OUTLETS = 500
MAX_DAYS = 40

Key = TypeVar("Key")
Value = TypeVar("Value")


class Told(NamedTuple):
    """How a story stood when a destination last heard of it."""

    gravity: int
    outlets: int


@dataclass(slots=True)
class Story:
    outlets: set[str] = field(default_factory=set)
    negative: bool = False
    told: dict[str, Told] = field(default_factory=dict)

    def told_to(self, destination: str) -> Told | None:
        both = (self.told.get(destination), self.told.get(EVERYONE))
        return max((told for told in both if told), default=None)


@dataclass(slots=True)
class Day:
    gravities: Counter[int] = field(default_factory=Counter)
    summarised: bool = False

    def alerts_as_grave_as(self, gravity: int) -> int:
        return sum(count for rank, count in self.gravities.items() if rank >= gravity)


@dataclass(slots=True)
class History:
    """One company's recent past."""

    reports: Reports = field(default_factory=Reports)
    stories: OrderedDict[str, Story] = field(default_factory=OrderedDict)
    days: OrderedDict[date, Day] = field(default_factory=OrderedDict)
    baseline: Baseline = field(default_factory=Baseline)


class Ruling(NamedTuple):
    """The decision on one version of an article."""

    rev: str
    title: int  # A hash, which holds for the life of the process.
    decision: Action
    reason: Reason
    rule: str
    alerts: tuple[Alert, ...]
    digests: Digests


class Seen(NamedTuple):
    """An article's story, and the rulings on it as news: the latest last, and before it any that alerted."""

    story: str
    rulings: tuple[Ruling, ...]


class Memory:
    def __init__(self) -> None:
        self.companies: defaultdict[str, History] = defaultdict(History)
        self._articles: OrderedDict[str, Seen] = OrderedDict()

    def seen(self, mention: Mention) -> Seen | None:
        return self._articles.get(_key(mention))

    def record(self, decision: Decision, policy: Policy) -> None:
        """Takes a decision in. A second time changes nothing."""
        mention = decision.mention
        history = self.companies[mention.company.id]
        seen = self.seen(mention)
        rulings = seen.rulings if seen else ()
        is_ruling = decision.reason not in ("backfill", "repeat") and all(
            ruling.rev != mention.rev for ruling in rulings
        )
        if seen and not is_ruling:
            _keep(self._articles, _key(mention), seen, MAX_ARTICLES)
            return
        if is_ruling:
            made = (decision.decision, decision.reason, decision.rule, decision.alerts, decision.digests)
            ruling = Ruling(mention.rev, hash(mention.title), *made)
            rulings = (*(earlier for earlier in rulings[-8:] if earlier.alerts), ruling)
        _keep(self._articles, _key(mention), Seen(decision.story, rulings), MAX_ARTICLES)

        if history.reports.add(mention, decision.story) or decision.story in history.stories:
            story = history.stories.get(decision.story) or Story()
            _keep(history.stories, decision.story, story, MAX_STORIES)
            _grow(history, story, mention)
            if decision.alerts or decision.reason == "capped":
                _tell(history, story, decision, policy.day(mention.fetched_at))


def _grow(history: History, story: Story, mention: Mention) -> None:
    if len(story.outlets) < MAX_OUTLETS:
        story.outlets.add(outlet_of(mention))
    turns_bad = mention.company.label == "negative" and not (story.negative or mention.foreign)
    story.negative |= turns_bad
    history.baseline.add(news_time(mention), turns_bad)


def _tell(history: History, story: Story, decision: Decision, today: date) -> None:
    if decision.reason == "spike":
        history.baseline.spiked_at = news_time(decision.mention)
        return
    gravity = GRAVITY_RANK[decision.mention.company.gravity]
    day = history.days.get(today) or Day()
    _keep(history.days, today, day, MAX_DAYS)
    if decision.reason == "capped":
        day.summarised = True
    else:
        day.gravities[gravity] += 1
    capped = tuple(name for name, reason in decision.digests.items() if reason == "capped")
    named = decision.alerts[0].destinations if decision.alerts else capped
    for destination in named or (EVERYONE,):
        before = story.told_to(destination)
        story.told[destination] = Told(max(gravity, before.gravity if before else 0), decision.outlets)


def _key(mention: Mention) -> str:
    return f"{mention.company.id}\x1f{mention.id}"


def _keep(recent: OrderedDict[Key, Value], key: Key, value: Value, most: int) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > most:
        recent.popitem(last=False)
