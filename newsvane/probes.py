"""A role's liveness, readiness and metrics, over HTTP."""

import logging
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from newsvane.errors import NewsvaneError
from newsvane.records import encode
from newsvane.settings import Settings

log = logging.getLogger(__name__)
_STUCK_AFTER = 60


class Probes:
    """A role is live while it calls `beat`, and ready while it has no `problems`."""

    def __init__(self, settings: Settings, role: str) -> None:
        self.role = role
        self.problems: dict[str, str] = {}
        self._beaten = time.monotonic()
        host = settings.probe_host
        try:
            server = ThreadingHTTPServer((host, settings.probe_port), _handler(self))
        except OSError as error:
            raise NewsvaneError(
                f"Cannot serve probes on {host}:{settings.probe_port}: {error.strerror}."
            ) from error
        self.url = f"http://{socket.gethostname() if host == '0.0.0.0' else host}:{server.server_port}"
        # A thread, so that probes answer while a large batch is being scored.
        threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()

    def beat(self) -> None:
        self._beaten = time.monotonic()

    def report(self, subject: str, problem: str | None) -> None:
        """Sets or clears a problem, and logs only the change."""
        if problem is None:
            if self.problems.pop(subject, None):
                log.info("%s: working again.", subject)
            return
        if subject not in self.problems:
            log.warning("%s", problem)
        self.problems[subject] = problem

    def answer(self, path: str) -> tuple[int, str, bytes]:
        if path == "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest()
        if path == "/livez":
            live = time.monotonic() - self._beaten < _STUCK_AFTER
            return 200 if live else 503, "application/json", encode({"live": live})
        if path == "/healthz":
            problems = dict(self.problems)
            return (
                503 if problems else 200,
                "application/json",
                encode({"ready": not problems, "problems": problems}),
            )
        return 404, "text/plain", b"Try /livez, /healthz or /metrics.\n"


def _handler(probes: Probes) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            status, content_type, body = probes.answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """A probe every few seconds is no news."""

    return Handler
