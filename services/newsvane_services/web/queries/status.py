"""Whether silence means good news: the servers, the roles, the sources and the destinations."""

from collections import Counter
from contextlib import suppress

from msgspec import Struct

from newsvane.errors import UnavailableError
from newsvane.store.alerts import DeliveryHealth, read_deliveries
from newsvane.store.connection import redis_errors
from newsvane.store.health import read_health
from newsvane.store.roles import read_roles
from newsvane.watchlist.importing import watchlist_problem
from newsvane_services.web.backend import Backend

_WITHOUT = {
    "worker": "No worker is running, so nothing new is scored.",
    "alerter": "No alerter is running, so nothing new alerts.",
}


class Status(Struct, kw_only=True):
    """`problems` names the servers that are away. `lag` counts the records not yet scored.

    `roles` counts the processes that are ready, and `warnings` is for people to read.
    """

    problems: dict[str, str]
    warnings: list[str] = []
    lag: int | None = None
    roles: dict[str, int] = {}
    sources: int = 0
    failing_sources: int = 0
    destinations: list[DeliveryHealth] = []


async def read_status(backend: Backend) -> Status:
    """Answers whatever is down. It leaves out the lag, which takes a call to Kafka."""
    status = Status(problems=dict(backend.problems))
    if (config := backend.known_config) and (problem := watchlist_problem(config)):
        status.warnings.append(problem)
    with suppress(UnavailableError), redis_errors():
        live = await read_roles(backend.store)
        status.roles = dict(Counter(role.role for role in live if role.ready))
        sources = await read_health(backend.store)
        status.sources, status.failing_sources = len(sources), sum(s.state == "failing" for s in sources)
        status.destinations = await read_deliveries(backend.store)
        if not status.problems:
            status.warnings += [text for role, text in _WITHOUT.items() if role not in status.roles]
        if sources and not any(role.role == "crawl" for role in live):
            status.warnings.append("No crawler is running, so the sources are not read.")
        elif sources and status.failing_sources == len(sources):
            status.warnings.append("Every source is failing.")
        status.warnings += [f"Alerts are not reaching {d.name}." for d in status.destinations if d.failures]
    return status
