"""Makes digests from the decisions topic, so they need no store of their own."""

from collections.abc import Container, Iterable
from datetime import UTC, datetime, timedelta

from newsvane.alerts import EVERYONE, GRAVITY_RANK, Decision, Reason
from newsvane.kafka.scan import scan
from newsvane.settings import Settings
from newsvane.settings.alerts import AlertSettings
from newsvane_services.notifier.notices import Item
from newsvane_streams.alerter.reading import read_all

MAX_ITEMS = 1000
_MOST_HELD = 50_000


def period_start(period: str, settings: AlertSettings, now: datetime) -> datetime:
    """The latest moment, up to `now`, at which a digest was due."""
    local = now.astimezone(settings.timezone)
    if period == "hourly":
        return local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
    days = (local.date() - timedelta(days=back) for back in range(3))
    dues = (datetime.combine(day, settings.digest_at, settings.timezone).astimezone(UTC) for day in days)
    return next(due for due in dues if due <= now)


class Collector:
    """One item for each story that has something for this destination's digest."""

    def __init__(self, settings: AlertSettings, destination: str, delivered: Container[str]) -> None:
        self._elsewhere = {
            rule.name for rule in settings.rules if rule.destinations and destination not in rule.destinations
        }
        self._destination, self._delivered = destination, delivered
        self._items: dict[str, Item] = {}

    def add(self, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            held = self._items.get(decision.story)
            if held:
                held.outlets = max(held.outlets, decision.outlets)
            if any(alert.is_for(self._destination) for alert in decision.alerts):
                self._items.pop(decision.story, None)  # The alert has told it since.
            elif (reason := self._reason(decision)) and _delivery_id(decision) not in self._delivered:
                item = _item(decision, reason)
                if _order(item) < _order(held) if held else len(self._items) < _MOST_HELD:
                    self._items[decision.story] = item

    def items(self) -> list[Item]:
        """The gravest first."""
        return sorted(self._items.values(), key=_order)

    def _reason(self, decision: Decision) -> Reason | None:
        """Why this destination's digest lists the decision, if it does."""
        if decision.digests:
            return decision.digests.get(self._destination, decision.digests.get(EVERYONE))
        # The field is optional: a record without it has only its rule to go by.
        wanted = decision.decision == "digest" and decision.rule not in self._elsewhere
        return decision.reason if wanted else None


async def collect(
    settings: Settings, destination: str, delivered: Container[str], start: datetime, end: datetime
) -> list[Item]:
    """The items of the decisions that were written from `start` until `end`."""
    collector = Collector(settings.alerts, destination, delivered)
    first, last = int(start.timestamp() * 1000), int(end.timestamp() * 1000)
    async for records in scan(settings, [settings.kafka.topic("decisions")], since=start):
        collector.add(read_all(Decision, (record for record in records if first <= record.timestamp < last)))
    return collector.items()


def _delivery_id(decision: Decision) -> str:
    return f"{decision.story}-{decision.mention.company.gravity}"


def _order(item: Item) -> tuple[int, float, str]:
    return -GRAVITY_RANK[item.gravity], item.score, item.story


def _item(decision: Decision, reason: Reason) -> Item:
    mention, company = decision.mention, decision.mention.company
    return Item(
        id=_delivery_id(decision),
        story=decision.story,
        company=company.name,
        company_id=company.id,
        title=mention.title,
        url=mention.url,
        source=mention.source,
        published_at=mention.published_at,
        score=company.score,
        risk=company.risk,
        gravity=company.gravity,
        outlets=decision.outlets,
        reason=reason,
    )
