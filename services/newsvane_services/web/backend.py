"""The connections behind the routes. They come and go by themselves, and `problems` says which are gone."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request

from newsvane.alerts import Alert
from newsvane.config.entries import Company, Entry
from newsvane.config.log import ConfigLog, follow_config, write_config
from newsvane.config.state import Config
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.clients import kafka_errors
from newsvane.kafka.topics import admin_client, ensure_topics, group_lag
from newsvane.kafka.writer import Writer, open_writer
from newsvane.settings import Settings
from newsvane.store.connection import Store, open_store, redis_errors
from newsvane.watchlist.importing import import_once, keep_imported
from newsvane_services.web.events import Events
from newsvane_services.web.scoring import ScoringThread

log = logging.getLogger(__name__)
Part = TypeVar("Part")
_CHECK_SECONDS = 3
_PATIENCE_SECONDS = 5
_TOPICS_EVERY = 10  # Checks. Listing the topics costs far more than a ping.


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.scoring = ScoringThread(settings)
        self.problems = {"kafka": "Connecting to Kafka.", "redis": "Connecting to Redis."}
        self._lag: tuple[float, asyncio.Future[int | None]] | None = None
        self.trials: dict[Hashable, list[Alert]] = {}
        self._store: Store | None = None
        self._events: Events | None = None
        self._writer: Writer | None = None
        self._config_log: ConfigLog | None = None
        self._last_config: Config | None = None
        self._tried = {server: asyncio.Event() for server in self.problems}

    @property
    def store(self) -> Store:
        return self._needs("redis", self._store)

    @property
    def events(self) -> Events:
        return self._needs("redis", self._events)

    @property
    def writer(self) -> Writer:
        return self._needs("kafka", self._writer)

    @property
    def known_config(self) -> Config | None:
        """While Kafka is away, the last state that was read."""
        return self._config_log.current if self._config_log else self._last_config

    @property
    def config(self) -> Config:
        return self._needs("kafka", self.known_config)

    def company(self, company_id: str) -> Company:
        if (company := self.config.of(Company).get(company_id)) is None:
            raise HTTPException(404, f"No company on the watchlist has the id {company_id!r}.")
        return company

    async def change(self, put: Iterable[Entry] = (), delete: Iterable[Entry] = ()) -> None:
        """Writes to the config topic. The next read sees the change."""
        config_log = self._needs("kafka", self._config_log)
        await write_config(self.settings, self.writer, put, delete)
        await config_log.catch_up()

    async def lag(self) -> int | None:
        """The records not yet scored. Measured only when asked for, and at most once a second."""
        if self._writer is None:
            return None
        if self._lag is None or (self._lag[1].done() and time.monotonic() - self._lag[0] > 1):
            self._lag = time.monotonic(), asyncio.create_task(asyncio.to_thread(_read_lag, self.settings))
        done, _ = await asyncio.wait([self._lag[1]], timeout=_CHECK_SECONDS)
        return done.pop().result() if done else None

    def end_streams(self) -> None:
        if self._events:
            self._events.close()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [
            asyncio.create_task(self._keep("kafka", self._use_kafka)),
            asyncio.create_task(self._keep("redis", self._use_redis)),
        ]
        try:
            # With servers that are up, the very first request should find everything ready.
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    for tried in self._tried.values():
                        await tried.wait()
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=_PATIENCE_SECONDS)

    def _needs(self, server: str, part: Part | None) -> Part:
        if part is None:
            name = server.title()
            raise UnavailableError(self.problems.get(server, f"Lost the connection to {name}."), name)
        return part

    async def _keep(self, server: str, use: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await use()
            except* Exception as failures:
                self._report(server, failures.exceptions[0])
            await asyncio.sleep(1)

    def _report(self, server: str, error: Exception | None) -> None:
        if error is None:
            del self.problems[server]
            if self._tried[server].is_set():
                log.info("%s answers again.", server.title())
        else:
            news = server not in self.problems or not self._tried[server].is_set()
            expected = isinstance(error, NewsvaneError)
            self.problems[server] = str(error) if expected else f"{server.title()} failed: {error!r}"
            if news:
                log.warning("%s Waiting for it.", self.problems[server], exc_info=None if expected else error)
        self._tried[server].set()

    async def _use_kafka(self) -> None:
        settings, checks = self.settings, count(1)
        async with open_writer(settings) as writer:
            await asyncio.to_thread(ensure_topics, settings)
            with suppress(NewsvaneError):  # `keep_imported` tries again, and reports a broken file.
                await import_once(settings)
            async with follow_config(settings) as config_log:
                self._writer, self._config_log = writer, config_log
                self._report("kafka", None)
                following = asyncio.create_task(keep_imported(settings, writer, config_log))
                try:
                    while not (await asyncio.wait([following], timeout=_CHECK_SECONDS))[0]:
                        await writer.ping()
                        if next(checks) % _TOPICS_EVERY == 0:
                            await asyncio.to_thread(ensure_topics, settings)
                    with kafka_errors(settings, "take the watchlist"):
                        following.result()
                except Exception as error:
                    # At once: closing the clients of a lost Kafka takes a while.
                    self._report("kafka", error)
                    raise
                finally:
                    following.cancel()
                    self._writer = self._config_log = None
                    self._last_config = config_log.current

    async def _use_redis(self) -> None:
        async with open_store(self.settings) as store:
            events = Events(store)
            self._store, self._events = store, events
            self._report("redis", None)
            following = asyncio.create_task(events.follow())
            try:
                while not (await asyncio.wait([following], timeout=_CHECK_SECONDS))[0]:
                    await asyncio.wait_for(store.check_format(), _PATIENCE_SECONDS)
                with redis_errors():
                    following.result()
            except TimeoutError:
                raise UnavailableError("Redis does not answer.", "Redis") from None
            finally:
                following.cancel()
                events.close()
                self._store = self._events = None


def _read_lag(settings: Settings) -> int | None:
    kafka = settings.kafka
    with suppress(NewsvaneError), admin_client(settings, "measure the lag", timeout=_CHECK_SECONDS) as admin:
        return group_lag(admin, kafka.group("worker"), [kafka.topic("headlines"), kafka.topic("reviews")])
    return None


async def _of_request(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Live = Annotated[Backend, Depends(_of_request)]
