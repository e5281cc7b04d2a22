"""Renders a template inside the frame that every page shares."""

from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from newsvane_services.web import charts
from newsvane_services.web.pages.formats import FILTERS
from newsvane_services.web.queries.status import read_status
from newsvane_services.web.wire import API

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(FILTERS)
_TEMPLATES.globals["charts"] = charts


async def render(request: Request, template: str, status_code: int = 200, **values: object) -> HTMLResponse:
    access, right = request.app.state.access, request.state.right

    def query(**changes: object) -> str:
        """This page's query with some changes. It starts at the first page again, unless told otherwise."""
        merged = {**request.query_params, "cursor": None, **changes}
        return "?" + urlencode({name: value for name, value in merged.items() if value})

    html = _TEMPLATES.get_template(template).render(
        base=access.base,
        api=access.base + API,
        query=query,
        can_write=right == "write",
        signed_in=access.needs_token and right is not None,
        status=await read_status(request.app.state.backend) if right else None,
        **values,
    )
    return HTMLResponse(html, status_code)


async def render_failure(request: Request, status_code: int, detail: str) -> HTMLResponse:
    # A proxy would put its own page in the place of a 503, and that one would not recover by itself.
    away = status_code == 503
    return await render(request, "failure.html", 200 if away else status_code, away=away, detail=detail)
