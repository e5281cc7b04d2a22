"""A download handler that checks the very addresses it connects to, so DNS cannot change its answer.

Scrapy's own handlers share one resolver among all requests, and show the address only after connecting.
"""

import errno
import socket
from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from newsvane_spiders.errors import RefusedError, SourceError, too_large
from newsvane_spiders.web.addresses import Reach, may_reach, scope_of

_FAILURES = {
    errno.ECONNREFUSED: "Its server refused the connection.",
    errno.ENETUNREACH: "The network is unreachable.",
    errno.EHOSTUNREACH: "Its server is unreachable.",
}


def _check(reach: Reach, host: str, address: str) -> None:
    if not may_reach(reach, address):
        raise RefusedError(f"It leads to {host}, a private address, which the crawler does not follow.")


class _Resolver(aiohttp.ThreadedResolver):
    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self._reach = reach

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await super().resolve(host, port, family)
        for answer in answers:
            _check(self._reach, host, answer["host"])
        return answers


class _Response(aiohttp.ClientResponse):
    """Notes its peer at once: a short answer releases the connection before the caller sees it."""

    peer: str | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        if connection.transport and (name := connection.transport.get_extra_info("peername")):
            self.peer = name[0]
        return await super().start(connection)


class GuardedHandler(BaseDownloadHandler):
    """Obeys `meta["reach"]`, then sets it to the server's scope, for the redirects and links that follow."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._proxies = getproxies()
        self._sessions: dict[Reach, aiohttp.ClientSession] = {}

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except TimeoutError as error:
            raise SourceError(f"It did not answer in full within {self._timeout:g} s.") from error
        except (aiohttp.ClientError, ValueError) as error:
            raise SourceError(_in_plain_words(error)) from error

    async def _download(self, request: Request) -> Response:
        reach: Reach = request.meta.get("reach", "public")
        url = URL(request.url, encoded=True)
        host = url.raw_host or ""
        # aiohttp asks no resolver about a literal.
        if literal := _literal(host):
            _check(reach, host, literal)
        local = host == "localhost" or (literal and scope_of(literal) == "loopback")
        proxy = self._proxies.get(url.scheme) if self._proxies and not (local or proxy_bypass(host)) else None
        if proxy:  # It resolves the name itself, so this check is the best there is.
            with suppress(OSError):
                await _Resolver(reach).resolve(host, family=socket.AF_UNSPEC)
        async with self._session("anywhere" if proxy else reach).get(
            url, headers=request.headers.to_tuple_list(), allow_redirects=False, proxy=proxy
        ) as answer:
            peer = getattr(answer, "peer", None)
            request.meta["reach"] = scope_of(peer) if peer and not proxy else "public"
            limit = request.meta.get("download_maxsize", self._max_bytes)
            if (answer.content_length or 0) > limit and answer.status != 304:
                raise too_large(limit)
            body = bytearray()
            async for chunk in answer.content.iter_any():
                body += chunk
                if len(body) > limit:
                    raise too_large(limit)
            return Response(request.url, answer.status, answer.raw_headers, bytes(body))

    def _session(self, reach: Reach) -> aiohttp.ClientSession:
        """One for each reach, so that no request borrows a connection or a DNS answer from a wider one."""
        if reach not in self._sessions:
            self._sessions[reach] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=_Resolver(reach), limit=0, keepalive_timeout=2),
                timeout=aiohttp.ClientTimeout(total=self._timeout),
                cookie_jar=aiohttp.DummyCookieJar(),
                response_class=_Response,
                auto_decompress=False,
                max_field_size=65_536,  # News sites send long security policies.
            )
        return self._sessions[reach]

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


def _literal(host: str) -> str | None:
    """The address that a host spells, in any form the system accepts: 127.1 and 2130706433 too."""
    if ":" in host:
        return host
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host))
    return None


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "unknown")
        return f"Its TLS certificate is not trusted ({reason})."
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"The name {error.host} was not found in DNS."
    if isinstance(error, aiohttp.ClientSSLError):
        return "No secure connection could be made to its server."
    if isinstance(error, aiohttp.ClientConnectorError):
        return _FAILURES.get(error.errno or 0, f"No connection could be made to {error.host}.")
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError):
        return "Its server broke off the answer."
    if isinstance(error, ValueError):
        return "It leads to an address that is not valid."
    return "Its server's answer is not valid HTTP."
