"""Signing in and out, when the server has a token."""

import re
import time

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from msgspec import Struct

from newsvane_services.web.access import COOKIE, SESSION_SECONDS, Access
from newsvane_services.web.pages.rendering import render
from newsvane_services.web.wire import read_body

router = APIRouter()
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


class _SignIn(Struct):
    token: str


@router.get("/login")
async def login_page(request: Request, next: str = "/") -> Response:
    then = request.app.state.access.base + (next if _OWN_PAGE.fullmatch(next) else "/")
    if request.state.right is not None:
        return RedirectResponse(then, 303)
    return await render(request, "login.html", then=then)


@router.post("/login")
async def sign_in(request: Request) -> Response:
    access: Access = request.app.state.access
    session = access.sign_in((await read_body(request, _SignIn)).token.strip(), time.time())
    if session is None:
        raise HTTPException(401, "That is not this server's token.")
    return _with_cookie(request, session, SESSION_SECONDS)


@router.post("/logout")
async def sign_out(request: Request) -> Response:
    return _with_cookie(request, "", 0)


def _with_cookie(request: Request, value: str, seconds: int) -> Response:
    response = Response(status_code=204)
    secure = request.headers.get("origin", "").startswith("https:")
    # Lax, so that a link in a chat or a mail opens signed in. The Origin check guards every change.
    path = request.app.state.access.base or "/"
    response.set_cookie(COOKIE, value, seconds, path=path, secure=secure, httponly=True, samesite="lax")
    return response
