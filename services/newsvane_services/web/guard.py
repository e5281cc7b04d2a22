"""The outermost middleware: it applies the access checks, sets the browser's policies, and counts."""

import time
from urllib.parse import quote, urlencode

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsvane.metrics import HTTP_SECONDS
from newsvane_services.web.access import Access, Refusal
from newsvane_services.web.wire import API

_POLICIES = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


def _route_of(scope: Scope) -> str:
    """The route's pattern, so that ids make no new series. FastAPI leaves its routers' prefixes out of it."""
    if (pattern := getattr(scope.get("route"), "path", None)) is None:
        return "other"
    return str(API + pattern if scope["path"].startswith(f"{API}/") else pattern)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        # A proxy may or may not have taken the path of web.public_url off.
        base, path = self._access.base, scope["path"]
        if f"{path}/".startswith(f"{base}/"):
            path = scope["path"] = path.removeprefix(base) or "/"

        async def send_with_policies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_POLICIES)
                headers["cache-control"] = "no-cache" if path.startswith("/static/") else "no-store"
                HTTP_SECONDS.labels(_route_of(scope), message["status"]).observe(
                    time.perf_counter() - started
                )
            await send(message)

        outcome = self._access.decide(scope["method"], path, Headers(scope=scope), time.time())
        if isinstance(outcome, Refusal):
            await self._refuse(outcome, scope)(scope, receive, send_with_policies)
        else:
            scope.setdefault("state", {})["right"] = outcome
            await self._app(scope, receive, send_with_policies)

    def _refuse(self, refusal: Refusal, scope: Scope) -> Response:
        if refusal.status != 401:
            return JSONResponse({"detail": refusal.reason}, refusal.status)
        if "text/html" in Headers(scope=scope).get("accept", ""):
            query = scope["query_string"].decode("latin-1")
            wanted = quote(scope["path"]) + (f"?{query}" if query else "")
            return RedirectResponse(f"{self._access.base}/login?{urlencode({'next': wanted})}", 303)
        return JSONResponse({"detail": refusal.reason}, 401, {"www-authenticate": "Bearer"})
