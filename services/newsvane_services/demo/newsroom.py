"""Serves the invented news over HTTP, for the real spiders to read."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated, Self

import msgspec

from newsvane_services.demo import news, pages, texts
from newsvane_services.demo.news import Item

_KEPT = 200  # Items in each feed, and reviews on each page.
_MAX_POST = 16_384
_CATCH_UP_SECONDS = 600


class _Posted(msgspec.Struct):
    title: Annotated[str, msgspec.Meta(min_length=1, pattern=r"^[^\x00-\x1f]*$")]
    outlet: str = "ledger"


class Newsroom(ThreadingHTTPServer):
    """GET /feeds/OUTLET, /reviews/LANGUAGE and /articles/ID. POST /headlines adds {"title", "outlet"}."""

    def __init__(self, port: int = 0, tally: Path | None = None) -> None:
        """`tally` is a file whose length counts the stories told, so that a restart breaks a new one."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()
        self._places = {place: deque[Item](maxlen=_KEPT) for place in [*texts.OUTLETS, *texts.REVIEWS]}
        self._tally = tally
        self._first = tally.stat().st_size if tally and tally.exists() else 0
        self._began: int | None = None
        self._until = int(time.time())
        for item in sorted(news.history(self._until)):
            self.publish(item)

    @contextmanager
    def serving(self) -> Iterator[Self]:
        with self:
            threading.Thread(target=self.serve_forever, daemon=True).start()
            try:
                yield self
            finally:
                self.shutdown()

    def go_live(self) -> None:
        """Breaks the first story, and starts the trickle."""
        self._began = int(time.time())
        self._until = self._began - 1

    def publish(self, item: Item) -> None:
        with self._lock:
            self._places[item.place].appendleft(item)

    def answer(self, path: str) -> tuple[str, str] | None:
        """The content type and the body."""
        kind, _, name = path.strip("/").partition("/")
        places = self._current()
        if kind == "feeds" and name in texts.OUTLETS:
            return "application/rss+xml", pages.feed(self.address, name, places[name])
        if kind == "reviews" and name in texts.REVIEWS:
            return "text/html", pages.reviews(name, places[name])
        if kind == "articles":
            titles = (item.text for items in places.values() for item in items if pages.slug(item) == name)
            return "text/html", pages.page(next(titles, "This article has left the archive"))
        return None

    def _current(self) -> dict[str, list[Item]]:
        with self._lock:
            if self._began is not None and (now := int(time.time())) > self._until:
                after = max(self._until, now - _CATCH_UP_SECONDS)
                if self._tally:
                    with self._tally.open("ab") as file:
                        file.truncate(self._first + news.stories_told(self._began, now))
                for item in sorted(news.live(self._began, after, now, self._first)):
                    self._places[item.place].appendleft(item)
                self._until = now
            return {place: list(items) for place, items in self._places.items()}


class _Handler(BaseHTTPRequestHandler):
    server: Newsroom
    timeout = 10

    def do_GET(self) -> None:
        if answer := self.server.answer(self.path):
            self._send(200, *answer)
        else:
            self._send(404, "text/plain", "No such page.\n")

    def do_POST(self) -> None:
        # A page of another site cannot send this content type without asking first.
        if self.path != "/headlines" or self.headers.get_content_type() != "application/json":
            return self._send(404, "text/plain", "POST application/json to /headlines.\n")
        try:
            size = int(self.headers.get("Content-Length", 0))
            posted = msgspec.json.decode(self.rfile.read(max(0, min(size, _MAX_POST))), type=_Posted)
            if posted.outlet not in texts.OUTLETS:
                raise ValueError(f"The outlets are {', '.join(texts.OUTLETS)}")
        except (ValueError, msgspec.DecodeError) as error:
            return self._send(400, "text/plain", f"{error}\n")
        self.server.publish(item := Item(int(time.time()), posted.outlet, posted.title))
        return self._send(201, "text/plain", f"{self.server.address}/articles/{pages.slug(item)}")

    def _send(self, status: int, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Polls would drown the alerts."""
