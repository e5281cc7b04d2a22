"""What a destination is sent: one alert, or several things folded into one message."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from newsvane.alerts import Alert, Reason
from newsvane.identity import digest
from newsvane.records import SCHEMA, Gravity, Risk


class Item(Struct, kw_only=True, gc=False):
    """A story that did not interrupt, by its worst headline. It comes again only under another `id`."""

    id: str
    story: str
    company: str
    company_id: str
    title: str
    url: str | None
    source: str | None
    published_at: datetime
    score: float
    risk: Risk | None
    gravity: Gravity | None
    outlets: int
    reason: Reason


class Notice(Struct, kw_only=True):
    """`more` counts the stories that a digest had no room for."""

    schema: int = SCHEMA
    id: str
    type: Literal["alert", "burst", "away", "digest", "test"]
    time: datetime
    alerts: Sequence[Alert] = ()
    items: Sequence[Item] = ()
    more: int = 0

    def ids(self) -> list[str]:
        """What counts as delivered once this is."""
        return [self.id, *(alert.id for alert in self.alerts), *(item.id for item in self.items)]


def singly(alerts: Sequence[Alert], for_people: bool) -> list[Notice]:
    """A notice for each alert. People get one for a headline, however many of their companies it names."""
    together: defaultdict[object, list[Alert]] = defaultdict(list)
    for alert in alerts:
        shared = for_people and alert.kind == "story" and alert.article
        together[(alert.article, alert.title) if shared else alert.id].append(alert)
    return [Notice(id=one[0].id, type="alert", time=one[0].time, alerts=one) for one in together.values()]


def folded(kind: Literal["burst", "away"], alerts: Sequence[Alert], items: Sequence[Item] = ()) -> Notice:
    """The id hashes the content, so a receiver that drops a repeated id never drops something new."""
    ids = [*(alert.id for alert in alerts), *(item.id for item in items)]
    time = max([*(alert.time for alert in alerts), *(item.published_at for item in items)])
    return Notice(id=digest(kind, *sorted(ids)), type=kind, time=time, alerts=alerts, items=items)
