"""What the rules would have decided, by the live alerter's own code and in the news's own time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from newsvane.alerts import Decision
from newsvane.config.entries import Company, Threshold
from newsvane.config.state import Config
from newsvane.model import Model
from newsvane.records import Mention
from newsvane.settings.alerts import AlertSettings
from newsvane_streams.alerter.decide import decide
from newsvane_streams.alerter.decider import add_telling_words, take
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy


class Volume(Struct):
    company: str
    mentions: int
    alerts: int
    alerts_a_day: float
    digest_stories: int


def backtest(mentions: Iterable[Mention], policy: Policy, model: Model | None = None) -> list[Decision]:
    """The decisions in order of time, from an empty memory. Without a model, alerts lack telling words."""
    memory = Memory()
    decisions = [take(mention, memory, policy) for mention in _in_order(mentions)]
    if model:
        add_telling_words(decisions, model)
    return decisions


def _in_order(mentions: Iterable[Mention]) -> Iterator[Mention]:
    for number, mention in enumerate(sorted(mentions, key=lambda mention: mention.fetched_at)):
        yield replace(mention, rev=f"{number:012x}")


def as_news(stored: Iterable[Mention]) -> list[Mention]:
    """Each stored article once, in its latest version. History counts as if fetched when it was published."""
    latest: dict[tuple[str, str], Mention] = {}
    fetched: dict[tuple[str, str], datetime] = {}
    for mention in stored:
        key = mention.company.id, mention.id
        if key not in latest or mention.rev > latest[key].rev:
            latest[key] = mention
        if not mention.backfill:
            fetched[key] = min(mention.fetched_at, fetched.get(key, mention.fetched_at))
    return [
        replace(mention, backfill=False, fetched_at=fetched.get(key, mention.published_at))
        for key, mention in latest.items()
    ]


def policy_for(
    settings: AlertSettings, companies: Iterable[Company], thresholds: Iterable[Threshold] = ()
) -> Policy:
    """The rules without any mute, which says nothing of how good they are."""
    entries = {Company: {c.id: c for c in companies}, Threshold: {t.id: t for t in thresholds}}
    return Policy(settings, Config(entries=entries))  # type: ignore[arg-type]


def try_threshold(
    stored: Sequence[Decision], settings: AlertSettings, company: Company, threshold: float
) -> list[Decision]:
    """What one company's stored mentions would have led to at this threshold, oldest first.

    They keep their stories, which no threshold changes.
    """
    policy = policy_for(settings, [company], [Threshold(id=company.id, value=threshold)])
    memory, decisions = Memory(), []
    stories = {decision.mention.id: decision.story for decision in stored}
    for mention in _in_order(as_news(decision.mention for decision in stored)):
        decisions.append(decide(mention, memory, policy, stories[mention.id]))
        memory.record(decisions[-1], policy)
    return decisions


def volumes(decisions: Sequence[Decision], days: float) -> list[Volume]:
    """Each company's figures, the noisiest first."""
    names = {d.mention.company.id: d.mention.company.name for d in decisions}
    mentions = Counter(d.mention.company.id for d in decisions)
    alerts = Counter(d.mention.company.id for d in decisions if d.alerts)
    stories = {(d.mention.company.id, d.story) for d in decisions if d.digests or d.decision == "digest"}
    digests = Counter(company for company, _ in stories)
    found = [Volume(names[c], mentions[c], alerts[c], round(alerts[c] / days, 2), digests[c]) for c in names]
    return sorted(found, key=lambda volume: (-volume.alerts, volume.company))
