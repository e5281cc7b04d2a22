"""The `serve` role."""

import asyncio
import gc
import logging
import signal
import socket

import uvicorn

from newsvane.errors import NewsvaneError
from newsvane.logs import STARTED, setup_logging
from newsvane.settings import Settings
from newsvane_services.web.app import create_app
from newsvane_services.web.backend import Backend

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend) -> None:
        config = uvicorn.Config(
            create_app(backend),
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        self._backend = backend

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.end_streams()  # They would never end by themselves.
        await super().shutdown(sockets)


def run_server(settings: Settings) -> None:
    web = settings.web
    setup_logging(settings, "serve")
    with listen(web.host, web.port) as listener:
        host = f"[{web.host}]" if ":" in web.host else web.host
        public = f", for {web.public_url}" if web.public_url else ""
        STARTED.info("Listening on http://%s:%d%s", host, listener.getsockname()[1], public)
        if web.public_url and not web.token:
            log.warning("web.public_url is set and web.token is not, so the proxy must keep strangers out.")
        # Once it has stopped in order, uvicorn raises the signal again. That is no failure.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        asyncio.run(_serve(settings, listener))


async def _serve(settings: Settings, listener: socket.socket) -> None:
    backend = Backend(settings)
    async with backend.running():
        server = _Server(backend)
        gc.freeze()  # A full collection would otherwise walk every imported module, in some request's time.
        await server.serve([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise NewsvaneError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host or --port."
        ) from error
    # asyncio sets this only on sockets that name their protocol. Without it, answers wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
