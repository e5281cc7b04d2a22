"""What another threshold would have sent."""

import asyncio
from datetime import datetime

from msgspec import Struct

from newsvane.alerts import Alert, Decision
from newsvane.config.entries import Company, Threshold
from newsvane.records import encode
from newsvane.store.alerts.write import MAX_MENTIONS
from newsvane_services.web.backend import Backend
from newsvane_services.web.queries.mentions import find_mentions
from newsvane_streams.alerter.backtest import try_threshold
from newsvane_streams.alerter.policy import threshold_for

_REMEMBERED = 100  # Outcomes, so that a move of the slider decides the history once and not twice.


class Trial(Struct, kw_only=True):
    """The company's stored `mentions`, the oldest of `since`, decided again at two thresholds.

    `saved` tells whether the `current` one was saved here or comes from the settings.
    """

    current: float
    saved: bool
    tried: float
    mentions: int
    since: datetime | None
    current_alerts: list[Alert]
    tried_alerts: list[Alert]


async def run_trial(backend: Backend, company: Company, tried: float | None) -> Trial:
    rules, config = backend.settings.alerts, backend.config
    current = threshold_for(rules, config, company)
    tried = current if tried is None else tried
    mentions = (await find_mentions(backend, company.id, 0, MAX_MENTIONS)).items
    for item in mentions:
        # Or the weeks that a new installation finds in its feeds would say nothing of any threshold.
        item.mention.backfill |= item.reason == "too_old"

    # A story without bad news never alerts. The oldest mention stays, to show how long the history is.
    bad = {item.story for item in mentions if item.mention.company.label == "negative"}
    relevant = [
        Decision(mention=item.mention, story=item.story, decision=item.decision, reason=item.reason)
        for item in mentions
        if item.story in bad or item is mentions[-1]
    ]
    history = hash(encode(relevant))

    async def alerts_at(threshold: float) -> list[Alert]:
        key = company, threshold, history
        if (alerts := backend.trials.pop(key, None)) is None:
            decisions = await asyncio.to_thread(try_threshold, relevant, rules, company, threshold)
            alerts = [alert for decision in reversed(decisions) for alert in decision.alerts]
        backend.trials[key] = alerts
        if len(backend.trials) > _REMEMBERED:
            del backend.trials[next(iter(backend.trials))]
        return alerts

    return Trial(
        current=current,
        saved=company.id in config.of(Threshold),
        tried=tried,
        mentions=len(mentions),
        since=mentions[-1].mention.published_at if mentions else None,
        current_alerts=await alerts_at(current),
        tried_alerts=await alerts_at(tried),
    )
