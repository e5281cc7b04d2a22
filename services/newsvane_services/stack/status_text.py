"""The status, for a person."""

from collections import Counter
from datetime import datetime

from newsvane.store.alerts import DeliveryHealth
from newsvane.store.health import SourceHealth
from newsvane_services.stack.plan import ROLES
from newsvane_services.stack.status import Status

_SOURCES_SHOWN = 40


def describe(status: Status) -> list[str]:
    facts: dict[str, list[str | None]] = {
        "Problem": [*status.problems],
        "Warning": [*status.warnings],
        "Home": [status.home + (" (the demo)" if status.demo else "")],
        "Dashboard": [status.url],
        "Kafka": [status.kafka],
        "Redis": [status.redis],
        "Lag": [None if status.lag is None else f"{status.lag:,} records to score"],
        "Roles": [] if status.problems and not status.roles else [*_roles(status)],
        "Watchlist": [w.problem or f"{w.companies:,} companies in {w.file}"]
        if (w := status.watchlist)
        else [],
        "Delivery": [_delivery(destination) for destination in status.deliveries],
        "Sources": [*_sources(status.sources)],
    }
    return [
        f"{'' if number else heading:<11}{line}"
        for heading, lines in facts.items()
        for number, line in enumerate(filter(None, lines))
    ]


def _roles(status: Status) -> list[str]:
    counts = Counter(role.role for role in status.roles)
    if status.url and not status.problems:
        counts.setdefault("serve", 1)
    absent = [role for role in ROLES if role not in counts]
    return [
        ", ".join(role if count == 1 else f"{role} ×{count}" for role, count in counts.items()),
        f"not running: {', '.join(absent)}" if absent else "",
        *(
            f"{role.role} is not ready: {' '.join(role.problems.values())}"
            for role in status.roles
            if not role.ready
        ),
    ]


def _delivery(destination: DeliveryHealth) -> str:
    if destination.failing_since:
        return f"{destination.name}: FAILING since {_when(destination.failing_since)}: {destination.error}"
    return f"{destination.name}: {destination.delivered:,} delivered, last {_when(destination.delivered_at)}"


def _sources(sources: list[SourceHealth]) -> list[str]:
    """The failing ones come first, and are all shown."""
    states = Counter(source.state for source in sources)
    shown = sources[: max(_SOURCES_SHOWN, states["failing"])]
    width = min(30, max((len(source.name) for source in shown), default=0))
    return [
        ", ".join(f"{count} {state}" for state, count in states.items()),
        *(
            f"{source.state:<8}{source.name:<{width}}  read {_when(source.last_success)}, "
            f"new item {_when(source.last_new_item)}{f'. {source.error}' if source.error else ''}"
            for source in shown
        ),
        f"and {len(sources) - len(shown)} more: see --json" if len(sources) > len(shown) else "",
    ]


def _when(time: datetime | None) -> str:
    return f"{time.astimezone():%d %b %H:%M}" if time else "never"
