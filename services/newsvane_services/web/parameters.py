"""Query parameters that routes and pages share."""

from typing import Annotated

from fastapi import Depends, Query

from newsvane_services.web.queries.alerts import AlertFilter
from newsvane_services.web.wire import MAX_BATCH

Cursor = Annotated[int, Query(ge=0, le=10**9, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_BATCH)]
CompanyId = Annotated[str, Query(description="A company's id.")]
Score = Annotated[float | None, Query(ge=-1, le=0)]
AlertsWanted = Annotated[AlertFilter, Depends()]
