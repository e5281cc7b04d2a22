"""Calls a dead man's switch for as long as news can get from a source to a person."""

import asyncio
import logging
from collections.abc import Sequence

from newsvane.kafka.topics import admin_client, group_lag
from newsvane.settings import Settings
from newsvane.store.alerts import DeliveryHealth, read_deliveries
from newsvane.store.health import SourceHealth, read_health
from newsvane.store.roles import LiveRole, read_roles
from newsvane_services.notifier.channel import DeliveryError
from newsvane_services.notifier.webhook import Endpoint
from newsvane_streams.role import Role

log = logging.getLogger(__name__)
MAX_LAG = 50_000


def pipeline_problem(
    roles: Sequence[LiveRole], sources: Sequence[SourceHealth], deliveries: Sequence[DeliveryHealth], lag: int
) -> str | None:
    """A crawler is needed only where there are sources: headlines may come from another producer."""
    for needed in ("worker", "alerter", *(["crawl"] if sources else [])):
        if not any(role.role == needed and role.ready for role in roles):
            return f"no {needed} process is ready"
    if sources and not any(source.state == "ok" for source in sources):
        return "no source answers"
    if failing := [delivery.name for delivery in deliveries if delivery.failures]:
        return f"delivery to {', '.join(failing)} is failing"
    return f"over {MAX_LAG:,} records are waiting" if lag > MAX_LAG else None


async def keep_beating(role: Role, endpoint: Endpoint) -> None:
    settings, store, said = role.settings, role.store, None
    ours = {destination.name for destination in settings.alerts.all_destinations()}
    while True:
        await asyncio.sleep(settings.alerts.heartbeat_seconds)
        lag = await asyncio.to_thread(_lag, settings)
        deliveries = [delivery for delivery in await read_deliveries(store) if delivery.name in ours]
        problem = pipeline_problem(await read_roles(store), await read_health(store), deliveries, lag)
        if problem is None:
            try:
                await endpoint.call("GET")
            except DeliveryError as error:
                problem = str(error)
        if problem and problem != said:
            log.warning("No heartbeat: %s.", problem)
        said = problem


def _lag(settings: Settings) -> int:
    kafka = settings.kafka
    with admin_client(settings, "measure the lag") as admin:
        unscored = group_lag(admin, kafka.group("worker"), [kafka.topic("headlines")])
        return unscored + group_lag(admin, kafka.group("alerter"), [kafka.topic("mentions")])
