"""The crawler's SQLite file: pages, articles seen, sources' health, and the outbox.

A page's memory and its new records are written in one transaction, so nothing counts as seen before it is
safe in the outbox. The crawlers of one home share the file.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from newsvane.errors import FormatError, NewsvaneError
from newsvane.records import Headline, encode
from newsvane.store.health import SourceHealth
from newsvane_spiders.polling.articles import Seen, admit
from newsvane_spiders.reading.memory import Memory
from newsvane_spiders.reading.visit import Page

FORMAT = 1
STATE_FILE = "crawl.sqlite"
_DAY = 86_400
_KEPT_DAYS = {"headlines": 45, "reviews": 730}  # A review stays on its site for years.
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS pages (source TEXT, url TEXT, memory BLOB, expires INT, PRIMARY KEY (source, url));
CREATE TABLE IF NOT EXISTS articles (
    id TEXT PRIMARY KEY, wording TEXT, published REAL, stand_in INT, backfill INT, expires INT
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sources (url TEXT PRIMARY KEY, health BLOB, interval REAL, expires INT);
CREATE TABLE IF NOT EXISTS holds (host TEXT PRIMARY KEY, expires REAL);
CREATE TABLE IF NOT EXISTS outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, key BLOB, value BLOB
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_read_memory = msgspec.msgpack.Decoder(Memory).decode
_read_health = msgspec.json.Decoder(SourceHealth).decode


class State:
    """One connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._errors():
            path.touch(0o600)  # Addresses may hold tokens.
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found not in (0, FORMAT):
                raise FormatError(f"The crawler's state in {path}", found, FORMAT)
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if not found:
                self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def recall(self, source: str, url: str) -> Memory | None:
        rows = self._rows("SELECT memory FROM pages WHERE source = ? AND url = ?", source, url)
        return _read_memory(rows[0][0]) if rows else None

    def store(self, source: str | None, page: Page, first_poll: bool) -> int:
        """Puts the page's news in the outbox, and returns how much that was. An archive has no `source`."""
        now, seen_rows, outbox = int(time.time()), [], []
        with self._transaction() as db:
            for record in page.records:
                assert record.id
                topic = "headlines" if isinstance(record, Headline) else "reviews"
                query = "SELECT wording, published, stand_in, backfill FROM articles WHERE id = ?"
                row = db.execute(query, (record.id,)).fetchone()
                before = Seen(row[0], row[1], bool(row[2]), bool(row[3])) if row else None
                if after := admit(record, before, first_poll):
                    outbox.append((topic, record.id.encode(), encode(record)))
                seen_rows.append((record.id, *(after or row), now + _KEPT_DAYS[topic] * _DAY))
            db.executemany("REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?)", seen_rows)
            # Pages list the newest first, and a story is best told in order.
            db.executemany("INSERT INTO outbox (topic, key, value) VALUES (?, ?, ?)", reversed(outbox))
            if source is not None:
                memory = msgspec.msgpack.encode(page.memory)
                db.execute(
                    "REPLACE INTO pages VALUES (?, ?, ?, ?)", (source, page.url, memory, now + 30 * _DAY)
                )
        return len(outbox)

    def sources(self) -> dict[str, tuple[SourceHealth, float]]:
        """Each source's health and interval, by its address."""
        rows = self._rows("SELECT url, health, interval FROM sources")
        return {url: (_read_health(health), interval) for url, health, interval in rows}

    def save_source(self, health: SourceHealth, interval: float) -> None:
        expires = time.time() + 30 * _DAY
        self._rows("REPLACE INTO sources VALUES (?, ?, ?, ?)", health.url, encode(health), interval, expires)

    def holds(self) -> dict[str, float]:
        return dict(self._rows("SELECT host, expires FROM holds WHERE expires > ?", time.time()))

    def save_hold(self, host: str, until: float) -> None:
        self._rows("REPLACE INTO holds VALUES (?, ?)", host, until)

    def outbox(self, limit: int) -> list[tuple[int, str, bytes, bytes]]:
        return self._rows("SELECT number, topic, key, value FROM outbox ORDER BY number LIMIT ?", limit)

    def acknowledge(self, numbers: Iterable[int]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM outbox WHERE number = ?", ((number,) for number in numbers))

    def unsent(self) -> int:
        return int(self._rows("SELECT count(*) FROM outbox")[0][0])

    def forget_expired(self, now: float) -> None:
        for table in ("pages", "articles", "sources", "holds"):
            self._rows(f"DELETE FROM {table} WHERE expires < ?", now)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._errors():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise NewsvaneError(f"Cannot use the crawler's state in {self.path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise NewsvaneError(
                f"{self.path} is damaged ({error}). Delete it: that only causes repeats, which count once."
            ) from error
