"""A webhook and a mail server on loopback, which keep what they receive."""

import email
import email.policy
import json
import socket
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


class Call(NamedTuple):
    time: float
    path: str
    headers: dict
    body: bytes
    answer: object

    @property
    def json(self):
        return json.loads(self.body)


class WebhookReceiver:
    """Gives the `script`'s answers in turn, then `answer`: a status, (status, headers), "hang" or "drop"."""

    def __init__(self, *script, answer=200, body=b""):
        self.script, self.answer, self.calls = deque(script), answer, []
        self._closed = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                length = int(self.headers.get("content-length", 0))
                if len(sent := self.rfile.read(length)) < length:
                    return  # The sender was killed.
                answer = receiver.script.popleft() if receiver.script else receiver.answer
                headers = {name.lower(): value for name, value in self.headers.items()}
                receiver.calls.append(Call(time.time(), self.path, headers, sent, answer))
                if answer in ("hang", "drop"):
                    receiver._closed.wait(120 if answer == "hang" else 0)
                    self.close_connection = True
                    return
                status, extra = answer if isinstance(answer, tuple) else (answer, {})
                self.send_response(status)
                for name, value in {"content-length": len(body), **extra}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/hook/s3cret-path"

    @property
    def accepted(self):
        """The JSON of each call that was answered 200."""
        return [call.json for call in list(self.calls) if call.answer == 200]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()


class MailReceiver:
    """A real SMTP server. It turns the first `refusals` messages away."""

    def __init__(self, refusals=0):
        self.messages, self.refusals = [], refusals
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._controller = Controller(self, hostname="127.0.0.1", port=port, ready_timeout=60)
        self.url = f"mailto://127.0.0.1:{port}?from=newsvane@example.com&to=analyst@example.com"

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            self.refusals -= 1
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def texts(self):
        return [message.get_body(("plain",)).get_content() for message in list(self.messages)]

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
