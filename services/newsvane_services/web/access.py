"""Who may do what: the Host, Origin and token checks, as pure decisions."""

import hmac
import socket
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from starlette.requests import cookie_parser

from newsvane.settings.web import WebSettings, is_loopback

Right = Literal["read", "write"]
COOKIE = "newsvane_session"
SESSION_SECONDS = 30 * 86_400

_PROBES = ("/livez", "/healthz", "/metrics")
_SIGN_IN = ("/login", "/logout")
_STORES_NOTHING = ("/api/v1/score",)


class Refusal(NamedTuple):
    status: int
    reason: str


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        if not parts.hostname or "@" in parts.netloc:
            return None
        return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))


def _session(token: str, expires: str) -> str:
    signature = hmac.new(token.encode(), f"session:{expires}".encode(errors="replace"), "sha256")
    return f"{expires}.{signature.hexdigest()}"


class Access:
    def __init__(self, web: WebSettings) -> None:
        self._tokens: dict[Right, str] = {}
        if web.token:
            self._tokens["write"] = web.token.get_secret_value()
        if web.read_token:
            self._tokens["read"] = web.read_token.get_secret_value()
        self._public = _origin(web.public_url or "")
        self._exposed = not is_loopback(web.host)
        self._names = {self._public[1]} if self._public else set()
        if self._exposed:
            self._names |= {web.host.lower(), socket.gethostname().lower()}
        self.base = urlsplit(web.public_url or "").path
        self.needs_token = bool(self._tokens)

    def decide(
        self, method: str, path: str, headers: Mapping[str, str], now: float
    ) -> Right | Refusal | None:
        """The caller's right, None for a stranger on a path that is open to all, or why not."""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        bearer = self._right_of(token.strip()) if scheme.lower() == "bearer" else None
        # In a cluster, probes and programs use service names. No page that rebinds a name has a token.
        any_name = self._exposed and (bearer is not None or path in _PROBES)
        if not (any_name or self._knows(headers.get("host", ""))):
            return Refusal(403, "This server does not answer to that host name. Set web.public_url to it.")
        if self._from_another_site(method, headers):
            return Refusal(403, "Requests from another site are refused. Behind a proxy, set web.public_url.")
        right = bearer or self._session_right(headers, now) if self.needs_token else "write"
        if path in _PROBES or path in _SIGN_IN or path.startswith("/static/"):
            return right
        if right is None:
            return Refusal(401, "Sign in, or send the header `Authorization: Bearer TOKEN`.")
        if right == "read" and method not in ("GET", "HEAD") and path not in _STORES_NOTHING:
            return Refusal(403, "This token only reads.")
        return right

    def sign_in(self, token: str, now: float) -> str | None:
        """A cookie's value. It does not hold the token, and it ends when the token changes."""
        return _session(token, str(int(now) + SESSION_SECONDS)) if self._right_of(token) else None

    def _right_of(self, token: str) -> Right | None:
        return next((right for right, known in self._tokens.items() if _same(token, known)), None)

    def _session_right(self, headers: Mapping[str, str], now: float) -> Right | None:
        session = cookie_parser(headers.get("cookie", "")).get(COOKIE, "")
        expires = session.partition(".")[0]
        for right, token in self._tokens.items():
            if _same(session, _session(token, expires)) and int(expires) > now:
                return right
        return None

    def _knows(self, host: str) -> bool:
        name = origin[1] if (origin := _origin(f"http://{host}")) else ""
        return is_loopback(name) or name in self._names or (self._exposed and _is_address(name))

    def _from_another_site(self, method: str, headers: Mapping[str, str]) -> bool:
        if "origin" in headers:
            origin, host = _origin(headers["origin"]), headers.get("host")
            # Behind a TLS proxy, a plain HTTP page at the same name is another site.
            direct = None if _origin(f"https://{host}") == self._public else _origin(f"http://{host}")
            return origin is None or origin not in (self._public, direct)
        follows_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_a_link
