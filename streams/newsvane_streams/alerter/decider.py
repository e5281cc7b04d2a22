"""The step that the live alerter and a backtest share: decide, find the telling words, remember."""

from newsvane.alerts import Decision
from newsvane.model import Model
from newsvane.records import Mention
from newsvane_streams.alerter.decide import decide
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy


def take(mention: Mention, memory: Memory, policy: Policy, model: Model | None = None) -> Decision:
    """Without a model, alerts lack their telling words."""
    decision = decide(mention, memory, policy)
    for alert in decision.alerts:
        if model and not alert.spans:
            alert.spans = tuple(model.explain(mention.title, (mention.company.start, mention.company.end)))
            alert.words = tuple(mention.title[start:end] for start, end in alert.spans)
    memory.record(decision, policy)
    return decision
