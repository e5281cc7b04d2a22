"""Reads the config topic to its end, follows it, and writes to it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager, suppress

from newsvane.config.entries import Entry, key_of
from newsvane.config.state import Config
from newsvane.errors import UnavailableError
from newsvane.kafka.scan import scan
from newsvane.kafka.writer import Writer
from newsvane.records import encode
from newsvane.settings import Settings


async def read_config(settings: Settings, known: Config | None = None) -> Config:
    """The config topic as it stands now, read on from `known`."""
    config = known or Config()
    async with aclosing(_states(settings, config, follow=False)) as states:
        async for state in states:
            config = state
    return config


async def write_config(
    settings: Settings, writer: Writer, put: Iterable[Entry] = (), delete: Iterable[Entry] = ()
) -> None:
    """Returns once Kafka has acknowledged the changes."""
    records = [(key_of(entry), None) for entry in delete] + [(key_of(entry), encode(entry)) for entry in put]
    await writer.send({settings.kafka.topic("config"): records})


class ConfigLog:
    """`current` is always the latest state that this process has read."""

    def __init__(self, settings: Settings, current: Config) -> None:
        self._settings = settings
        self._current = current
        self._task = asyncio.create_task(self._follow())

    @property
    def current(self) -> Config:
        if self._task.done():
            self._task.result()  # Working on with a config that no longer moves would hide the failure.
        return self._current

    async def catch_up(self) -> Config:
        """The state with everything written so far, for a caller that must see its own change."""
        self._advance(await read_config(self._settings, self._current))
        return self._current

    def close(self) -> None:
        self._task.cancel()

    def _advance(self, state: Config) -> None:
        if state.offset > self._current.offset:
            self._current = state

    async def _follow(self) -> None:
        while True:
            with suppress(UnavailableError):
                async with aclosing(_states(self._settings, self._current, follow=True)) as states:
                    async for state in states:
                        self._advance(state)
            await asyncio.sleep(1)


@asynccontextmanager
async def follow_config(settings: Settings) -> AsyncIterator[ConfigLog]:
    config_log = ConfigLog(settings, await read_config(settings))
    try:
        yield config_log
    finally:
        config_log.close()


async def _states(settings: Settings, config: Config, follow: bool) -> AsyncGenerator[Config, None]:
    topic = settings.kafka.topic("config")
    async with aclosing(
        scan(settings, [topic], offsets={(topic, 0): config.offset}, follow=follow)
    ) as batches:
        async for batch in batches:
            config = config.after((record.offset, record.key, record.value) for record in batch)
            yield config
