"""The steps that the live alerter and a backtest share: decide and remember, then find the telling words."""

from collections.abc import Iterable

from newsvane.alerts import Decision
from newsvane.model import Model
from newsvane.records import Mention
from newsvane_streams.alerter.decide import decide
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy


def take(mention: Mention, memory: Memory, policy: Policy) -> Decision:
    decision = decide(mention, memory, policy)
    memory.record(decision, policy)
    return decision


def add_telling_words(decisions: Iterable[Decision], model: Model) -> None:
    """Fills in the alerts that lack them. The memory holds the same alerts, so a replay keeps its words."""
    bare = [(alert, each.mention) for each in decisions for alert in each.alerts if not alert.spans]
    cases = ((mention.title, (mention.company.start, mention.company.end)) for _, mention in bare)
    for (alert, mention), spans in zip(bare, model.explain_all(cases), strict=True):
        alert.spans = tuple(spans)
        alert.words = tuple(mention.title[start:end] for start, end in spans)
