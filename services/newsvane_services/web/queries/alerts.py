"""Alerts, filtered."""

from datetime import UTC, datetime

from pydantic import BaseModel

from newsvane.alerts import Alert, AlertKind
from newsvane.folding import fold
from newsvane.records import Gravity, Risk
from newsvane.store.alerts import read_alerts
from newsvane_services.web.backend import Backend
from newsvane_services.web.queries.companies import select
from newsvane_services.web.queries.paging import filtered_page
from newsvane_services.web.wire import Page


class AlertFilter(BaseModel):
    company: str = ""
    group: str = ""
    q: str = ""
    kind: AlertKind | None = None
    risk: Risk | None = None
    gravity: Gravity | None = None
    since: datetime | None = None


async def find_alerts(
    backend: Backend, only: AlertFilter, cursor: int, limit: int, company_search: str = ""
) -> Page[Alert]:
    members = None
    if only.company:
        backend.company(only.company)  # A mistyped id must not read as good news.
    if only.group or company_search:
        members = {company.id for company in select(backend.config, company_search, only.group)}
    # One company has an index of its own, which reaches further back than a search of all alerts.
    company = only.company or (next(iter(members)) if members and len(members) == 1 else None)
    search = fold(only.q)
    since = only.since and only.since.replace(tzinfo=only.since.tzinfo or UTC)

    def wanted(alert: Alert) -> bool:
        return (
            (members is None or alert.company_id in members)
            and only.kind in (None, alert.kind)
            and only.risk in (None, alert.risk)
            and only.gravity in (None, alert.gravity)
            and (since is None or alert.time >= since)
            and (not search or search in fold(f"{alert.company or ''} {alert.title}"))
        )

    async def read(offset: int, size: int) -> tuple[list[Alert], int]:
        items, total = await read_alerts(backend.store, company, limit=size, offset=offset)
        return items, 0 if since and items and items[-1].time < since else total

    return await filtered_page(read, wanted, cursor, limit)
