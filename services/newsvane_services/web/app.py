"""Puts the routes, the pages, the probes and the guard together."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from redis.exceptions import RedisError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from newsvane import __version__
from newsvane.errors import NewsvaneError
from newsvane_services.web import api, pages
from newsvane_services.web.access import Access
from newsvane_services.web.backend import Backend, Live
from newsvane_services.web.guard import Guard
from newsvane_services.web.pages.rendering import render_failure
from newsvane_services.web.wire import MAX_BODY, SCHEMAS, Problem, reply


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        components = document.setdefault("components", {})
        components.setdefault("schemas", {}).update(SCHEMAS)
        if self.state.access.needs_token:
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}]
        return document


def create_app(backend: Backend) -> ASGIApp:
    access = Access(backend.settings.web)
    app = _App(
        title="newsvane",
        version=__version__,
        servers=[{"url": access.base}] if access.base else None,
        docs_url=None,  # FastAPI's two viewers load their scripts from other sites.
        redoc_url=None,
        redirect_slashes=False,  # A redirect built from the request would lose a proxy's scheme and path.
        max_body_size=MAX_BODY,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.access = backend, access
    app.include_router(api.router)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for probe in (livez, healthz, metrics):
        app.add_api_route(f"/{probe.__name__}", probe, methods=["GET", "HEAD"], include_in_schema=False)
    for kind in (HTTPException, RequestValidationError, NewsvaneError, RedisError):
        app.add_exception_handler(kind, _answer_failure)
    return Guard(app, access)


async def livez() -> Response:
    return reply({"live": True})


async def healthz(backend: Live) -> Response:
    # It needs no token, so it names the servers that are away and keeps their addresses to itself.
    problems = dict.fromkeys(backend.problems, "not available")
    return reply({"ready": not problems, "problems": problems}, 503 if problems else 200)


async def metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


async def _answer_failure(request: Request, error: Exception) -> Response:
    status, detail = _describe(error)
    if request.method == "GET" and not request.scope["path"].startswith(("/api/", "/static/")):
        return await render_failure(request, status, detail)
    response = reply(Problem(detail), status)
    response.headers.update(
        getattr(error, "headers", None) or ({"retry-after": "5"} if status == 503 else {})
    )
    return response


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        too_large = error.status_code == 413 and error.detail == "Content Too Large"
        return error.status_code, f"A body may hold {MAX_BODY:,} bytes." if too_large else error.detail
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    return 503, f"Redis is not available: {error}" if isinstance(error, RedisError) else str(error)
