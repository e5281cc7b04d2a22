"""What another threshold would have sent."""

import asyncio
from datetime import datetime

from msgspec import Struct

from newsvane.alerts import Alert
from newsvane.config.entries import Company, Threshold
from newsvane.store.alerts.write import MAX_MENTIONS
from newsvane_services.web.backend import Backend
from newsvane_services.web.queries.mentions import find_mentions
from newsvane_streams.alerter.backtest import try_threshold
from newsvane_streams.alerter.policy import threshold_for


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
    mentions = [item.mention for item in (await find_mentions(backend, company.id, 0, MAX_MENTIONS)).items]

    def alerts_at(threshold: float) -> list[Alert]:
        decisions = try_threshold(mentions, rules, company, threshold)
        return [alert for decision in reversed(decisions) for alert in decision.alerts]

    alerts = {value: await asyncio.to_thread(alerts_at, value) for value in {current, tried}}
    return Trial(
        current=current,
        saved=company.id in config.of(Threshold),
        tried=tried,
        mentions=len(mentions),
        since=mentions[-1].published_at if mentions else None,
        current_alerts=alerts[current],
        tried_alerts=alerts[tried],
    )
