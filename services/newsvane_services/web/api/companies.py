"""The watchlist: its counts, and edits to it."""

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct

from newsvane.config.entries import Company, Mute, Threshold
from newsvane.config.state import Config
from newsvane.store.counts import Kind
from newsvane.watchlist.file import (
    LISTS,
    MAX_COMPANIES,
    company_id,
    company_problem,
    free_id,
    tidy,
)
from newsvane_services.web.backend import Live
from newsvane_services.web.parameters import CompanyId, Cursor, Limit
from newsvane_services.web.queries.companies import Coverage, Order, Watched, select, with_counts
from newsvane_services.web.queries.tallies import Point, Window, read_points
from newsvane_services.web.wire import MAX_BATCH, Page, described, page_of, read_body, reply

router = APIRouter()


class CompanyEdit(Struct, forbid_unknown_fields=True):
    name: str
    aliases: tuple[str, ...] = ()
    ticker: str | None = None
    require: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    group: str | None = None


@router.get("/companies", **described(Page[Watched]))
async def list_companies(
    backend: Live,
    q: str = "",
    group: str = "",
    coverage: Coverage | None = None,
    sort: Order = "worsening",
    kind: Kind = "headlines",
    cursor: Cursor = 0,
    limit: Limit = MAX_BATCH,
) -> Response:
    """`q` searches names, aliases and tickers. `kind` chooses what the windows count."""
    companies = await with_counts(backend, select(backend.config, q, group), sort, kind)
    return reply(page_of([c for c in companies if coverage in (None, c.coverage)], cursor, limit))


@router.get("/companies/{id:path}", **described(Watched))
async def get_company(backend: Live, id: str, kind: Kind = "headlines") -> Response:
    return reply((await with_counts(backend, [backend.company(id)], kind=kind))[0])


@router.get("/series", **described(Page[Point]))
async def get_series(
    backend: Live, company: CompanyId, window: Window = "30d", kind: Kind = "headlines"
) -> Response:
    """A company's counts over time, oldest first."""
    points = await read_points(backend.store, "companies", [backend.company(company).id], window, kind)
    return reply(Page(points[company]))


@router.post("/companies", **described(Company, body=CompanyEdit, status=201))
async def add_company(backend: Live, request: Request) -> Response:
    """Watches another company. Its history follows, from the news that is still stored."""
    edit = await read_body(request, CompanyEdit)
    taken = set(backend.config.of(Company))
    if len(taken) >= MAX_COMPANIES:
        raise HTTPException(422, f"A watchlist may hold {MAX_COMPANIES:,} companies.")
    company = _checked(free_id(edit.name, taken), edit, backend.config)
    await backend.change(put=[company])
    return reply(company, 201)


@router.put("/companies/{id:path}", **described(Company, body=CompanyEdit))
async def replace_company(backend: Live, request: Request, id: str) -> Response:
    """The id stays, so a rename keeps the history."""
    company = _checked(backend.company(id).id, await read_body(request, CompanyEdit), backend.config)
    await backend.change(put=[company])
    return reply(company)


@router.delete("/companies/{id:path}", **described(None, status=204))
async def remove_company(backend: Live, id: str) -> None:
    """Its mutes and its threshold go with it."""
    config = backend.config
    mutes = [mute for mute in config.of(Mute).values() if mute.company == id]
    thresholds = [threshold for threshold in config.of(Threshold).values() if threshold.id == id]
    await backend.change(delete=[backend.company(id), *mutes, *thresholds])


def _checked(id: str, edit: CompanyEdit, config: Config) -> Company:
    lists = {field: tuple(dict.fromkeys(filter(None, map(tidy, getattr(edit, field))))) for field in LISTS}
    ticker, group = (tidy(text or "") or None for text in (edit.ticker, edit.group))
    company = Company(id=id, name=tidy(edit.name), ticker=ticker, group=group, **lists)  # type: ignore[arg-type]
    if problem := company_problem(company):
        raise HTTPException(422, f"The company {problem}.")
    name, companies = company_id(company.name), config.of(Company)
    renamed = id not in companies or company_id(companies[id].name) != name
    if renamed and any(company_id(other.name) == name for other in companies.values()):
        raise HTTPException(422, f"{company.name} is on the watchlist already.")
    return company
