"""A decision as the commands print it."""

from datetime import datetime

from msgspec import Struct

from newsvane.alerts import REASONS, Action, Decision, Reason
from newsvane.records import Gravity, Label, Risk


class Explained(Struct, kw_only=True, gc=False):
    """`id` is the article's, and `alert` that of the alert which it raised."""

    title: str
    company: str
    company_id: str
    story: str
    decision: Action
    reason: Reason
    explanation: str
    rule: str
    alert: str | None
    outlets: int
    label: Label
    score: float
    risk: Risk | None
    gravity: Gravity | None
    words: tuple[str, ...]
    id: str
    url: str | None
    source: str | None
    published_at: datetime
    time: datetime


def explained(decision: Decision) -> Explained:
    mention, company = decision.mention, decision.mention.company
    alert = decision.alerts[0] if decision.alerts else None
    return Explained(
        title=mention.title,
        company=company.name,
        company_id=company.id,
        story=decision.story,
        decision=decision.decision,
        reason=decision.reason,
        explanation=REASONS[decision.reason],
        rule=decision.rule,
        alert=alert.id if alert else None,
        outlets=decision.outlets,
        label=company.label,
        score=company.score,
        risk=company.risk,
        gravity=company.gravity,
        words=alert.words if alert else (),
        id=mention.id,
        url=mention.url,
        source=mention.source,
        published_at=mention.published_at,
        time=mention.fetched_at,
    )
