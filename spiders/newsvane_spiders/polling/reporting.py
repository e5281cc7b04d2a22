"""Copies the sources' health to Redis. Crawling does not wait for it."""

import asyncio
from contextlib import suppress

from newsvane.errors import FormatError, NewsvaneError
from newsvane.metrics import SOURCES
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.store.connection import Store, redis_errors
from newsvane.store.health import write_health
from newsvane.store.roles import announce, withdraw
from newsvane_spiders.polling.poller import Poller

_EVERY = 1
_EVERYTHING_EVERY = 15  # Redis may have restarted empty.


class Reporter:
    def __init__(self, settings: Settings, probes: Probes, poller: Poller) -> None:
        self._probes, self._poller = probes, poller
        self._store = Store(settings) if settings.redis.url else None

    async def keep_reporting(self) -> None:
        while True:
            for tick in range(_EVERYTHING_EVERY):
                await self.report(everything=tick == 0 or "redis" in self._probes.problems)
                await asyncio.sleep(_EVERY)

    async def report(self, everything: bool) -> None:
        poller, store = self._poller, self._store
        states = [polled.health.state for polled in poller.polled.values()]
        for state in ("waiting", "ok", "failing"):
            SOURCES.labels(state).set(states.count(state))
        changed, poller.changed, removed = poller.changed, set(), set(poller.removed)
        if store is None:
            return
        urls = poller.polled.keys() if everything else poller.polled.keys() & changed
        healths = [poller.polled[url].health for url in urls]
        try:
            if everything:
                await store.check_format()
            await write_health(store, healths, removed)
            self._probes.report("redis", None)
            with redis_errors():
                await announce(store, self._probes)
            poller.removed -= removed
        except FormatError:
            raise
        except NewsvaneError as error:
            self._probes.report(
                "redis", f"{str(error).rstrip('.')}. Crawling goes on, and `status` lags behind."
            )

    async def close(self) -> None:
        if self._store:
            with suppress(NewsvaneError, TimeoutError), redis_errors():
                async with asyncio.timeout(2):
                    await self.report(everything=True)
                    await withdraw(self._store)
            await self._store.redis.aclose()
