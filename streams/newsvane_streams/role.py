"""Runs a consuming role: a Faust app fed by batch sources, with its connections, probes and signals."""

import asyncio
import gc
import logging
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

import faust
import faust.app.base

from newsvane.config.log import ConfigLog, follow_config
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.topics import ensure_topics
from newsvane.kafka.writer import Writer, open_writer
from newsvane.logs import STARTED, setup_logging
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.store.connection import Store, redis_errors
from newsvane.store.roles import announce, withdraw
from newsvane_streams.batches import BatchSource, Source
from newsvane_streams.patience import Patience

Task = Callable[[], Awaitable[object]]
_CHECK_EVERY = 4


@dataclass
class Role:
    settings: Settings
    probes: Probes
    writer: Writer
    store: Store
    config: ConfigLog
    tasks: list[Task] = field(default_factory=list)

    def spawn(self, task: Task) -> None:
        """Adds, while building, a task that runs beside the sources and starts again after a failure."""
        self.tasks.append(task)


Build = Callable[[Role], Awaitable[list[Source]]]


class _App(faust.App):
    logger = logging.getLogger("faust")

    class BootStrategy(faust.app.base.BootStrategy):
        enable_kafka = False
        enable_web = False
        enable_sensors = False

    async def on_first_start(self) -> None:
        """Makes no data folder: there are no tables, and the disk may be read-only."""


def run_role(settings: Settings, name: str, build: Build) -> None:
    """Runs until SIGTERM or Ctrl-C, which finish the batch in flight and leave the group."""
    setup_logging(settings, name)
    try:
        asyncio.run(_run(settings, Probes(settings, name), build))
    except* NewsvaneError as group:
        raise group.exceptions[0] from None


@asynccontextmanager
async def open_sources(
    settings: Settings, name: str, wanted: list[Source], patience: Patience
) -> AsyncIterator[list[BatchSource]]:
    """Starts a Faust app with an agent for each source. Running the sources is left to the caller."""
    app = _App(name, web_enabled=False)
    sources = [BatchSource(app, settings, source, patience) for source in wanted]
    await app.start()
    try:
        app.flow_control.resume()
        yield sources
    finally:
        await app.stop()


async def _run(settings: Settings, probes: Probes, build: Build) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    sources: list[BatchSource] = []
    async with AsyncExitStack() as stack, asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(_beat(probes)),
            group.create_task(_serve(settings, probes, build, stack, sources)),
        ]
        await stop.wait()
        await asyncio.gather(*(source.finish() for source in sources))
        for task in tasks:
            task.cancel()


async def _serve(
    settings: Settings, probes: Probes, build: Build, stack: AsyncExitStack, sources: list[BatchSource]
) -> None:
    probes.problems["starting"] = "Starting."
    patience = Patience(settings, probes)
    role = await patience.until_done("kafka", partial(_connect, settings, probes, stack))

    async def build_afresh() -> list[Source]:
        role.tasks.clear()
        return await build(role)

    wanted = await patience.until_done("starting", build_afresh)
    sources.extend(await stack.enter_async_context(open_sources(settings, probes.role, wanted, patience)))
    # Batches make many short-lived objects and no cycles: collecting often would only cost time.
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)
    STARTED.info("Ready. Probes and metrics are at %s", probes.url)
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(_watch(patience, "kafka", role.writer.ping))
            group.create_task(_watch(patience, "redis", partial(_visit_redis, role)))
            for number, task in enumerate([*(source.run for source in sources), *role.tasks]):
                group.create_task(patience.until_done(f"task {number}", task, endless=True))
    except* NewsvaneError as failures:
        raise failures.exceptions[0] from None


async def _connect(settings: Settings, probes: Probes, stack: AsyncExitStack) -> Role:
    async with AsyncExitStack() as opened:
        store = Store(settings)
        opened.push_async_callback(_leave_redis, store)
        with suppress(UnavailableError):  # A notifier can deliver without Redis.
            await store.check_format()
        writer = await opened.enter_async_context(open_writer(settings))
        await asyncio.to_thread(ensure_topics, settings)
        config = await opened.enter_async_context(follow_config(settings))
        stack.push_async_exit(opened.pop_all())
    return Role(settings, probes, writer, store, config)


async def _visit_redis(role: Role) -> None:
    await role.store.check_format()
    await announce(role.store, role.probes)


async def _leave_redis(store: Store) -> None:
    with suppress(NewsvaneError, TimeoutError), redis_errors():
        await asyncio.wait_for(withdraw(store), 1)
    await store.redis.aclose()


async def _watch(patience: Patience, server: str, check: Task) -> None:
    while True:
        await patience.until_done(server, check)
        await asyncio.sleep(_CHECK_EVERY)


async def _beat(probes: Probes) -> None:
    while True:
        probes.beat()
        await asyncio.sleep(_CHECK_EVERY)
