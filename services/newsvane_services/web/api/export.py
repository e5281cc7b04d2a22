"""Tables as CSV, safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from fastapi import APIRouter, Response

from newsvane.records import Label
from newsvane.spreadsheets import inert
from newsvane.store.alerts.write import MAX_MENTIONS
from newsvane.store.windows import WINDOWS, Tally
from newsvane_services.web.backend import Live
from newsvane_services.web.parameters import AlertsWanted, CompanyId
from newsvane_services.web.queries.alerts import find_alerts
from newsvane_services.web.queries.companies import Order, select, with_counts
from newsvane_services.web.queries.mentions import find_mentions
from newsvane_services.web.wire import MAX_BATCH

router = APIRouter()

_CSV: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"text/csv": {}}}}}
_ALERTS = "time company company_id kind title url source score risk gravity outlets story id"
_COMPANIES = "id name ticker group coverage worsening"
_MENTIONS = (
    "mention.published_at mention.company.name mention.title mention.url mention.source mention.lang "
    "mention.company.label mention.company.score mention.company.risk mention.company.gravity "
    "corrected decision reason story mention.id"
)


def cell(value: object) -> object:
    if isinstance(value, str):
        return inert(value)
    return value.isoformat()[:19] + "Z" if isinstance(value, datetime) else value


def _table(name: str, paths: Sequence[str], rows: Iterable[Iterable[object]]) -> Response:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(path.rpartition(".")[2] for path in paths)
    writer.writerows(map(cell, row) for row in rows)
    # Without the byte order mark, Excel garbles every accent.
    headers = {"content-disposition": f'attachment; filename="{name}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), media_type="text/csv", headers=headers)


@router.get("/export/alerts.csv", **_CSV)
async def export_alerts(backend: Live, only: AlertsWanted) -> Response:
    """Every stored alert that passes the filter."""
    page = await find_alerts(backend, only, 0, MAX_BATCH)
    alerts = {alert.id: alert for alert in page.items}
    while page.next:
        page = await find_alerts(backend, only, int(page.next), MAX_BATCH)
        alerts |= {alert.id: alert for alert in page.items}
    return _table("alerts", _ALERTS.split(), map(attrgetter(*_ALERTS.split()), alerts.values()))


@router.get("/export/companies.csv", **_CSV)
async def export_companies(
    backend: Live, q: str = "", group: str = "", sort: Order = "worsening"
) -> Response:
    companies = await with_counts(backend, select(backend.config, q, group), sort)
    fields = Tally.__struct_fields__
    own, counts = attrgetter(*_COMPANIES.split()), attrgetter(*fields)
    rows = ([*own(c), *(n for window in WINDOWS for n in counts(c.windows[window]))] for c in companies)
    return _table("companies", [*_COMPANIES.split(), *(f"{f}_{w}" for w in WINDOWS for f in fields)], rows)


@router.get("/export/mentions.csv", **_CSV)
async def export_mentions(
    backend: Live, company: CompanyId, label: Label | None = None, story: str | None = None
) -> Response:
    """Every stored headline of a company that passes the filter."""
    page = await find_mentions(backend, backend.company(company).id, 0, MAX_MENTIONS, label, story)
    return _table("mentions", _MENTIONS.split(), map(attrgetter(*_MENTIONS.split()), page.items))
