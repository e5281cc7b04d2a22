"""Fresh topics on real servers, and the cost of working off a backlog there."""

import asyncio
import signal
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import psutil
from kafka import TopicPartition
from kafka.admin import OffsetSpec

from newsvane.kafka.topics import admin_client, ensure_topics
from newsvane.store.connection import open_store
from newsvane.store.windows import read_windows
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import Child
from newsvane_services.stack.redis import LocalRedis
from tests.chaos.run import publish
from tests.support import Servers, eventually, make_settings
from tests.support.commands import NEWSVANE, environment
from tests.support.configs import configure
from tests.support.recount import redis_of
from tests.support.servers import remove_data

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
WORKER = [*NEWSVANE, "worker"]
WARM_UP = 240


class Cost(NamedTuple):
    """Microseconds for each headline, and the contender's memory."""

    cpu: float
    wall: float
    kafka: float
    redis: float
    megabytes: float


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def in_rounds(rounds, one_round):
    """Every round's figures by name, from a function that yields a name with its figures."""
    runs = defaultdict(list)
    for _ in range(rounds):
        for name, figures in one_round():
            runs[name].append(figures)
    return runs


def peer(engine, scorer, folder):
    return [sys.executable, "-m", "benchmarks.pipeline.peers", engine, scorer, str(folder)]


class Arena(ExitStack):
    def __init__(self, corpus, properties=None):
        """`properties` override the broker's."""
        super().__init__()
        self.corpus, self._properties = corpus, properties

    def __enter__(self):
        super().__enter__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        kafka = self.enter_context(LocalKafka(self.folder / "kafka", properties=self._properties))
        redis = self.enter_context(LocalRedis(self.folder / "redis"))
        self.servers = Servers(kafka.address, redis.url)
        children = psutil.Process().children()
        self._kafka = [child for child in children if child.name() == "java"]
        self._redis = [child for child in children if child.name().endswith("-server")]
        self._warm_up = self.corpus.messages(WARM_UP, seed=99)
        return self

    @contextmanager
    def running(self, commands, companies=500, counts=True):
        """Yields the settings and the processes, once they have worked off a few headlines."""
        settings = make_settings(self.servers, self.folder / "home", kafka={"max_partitions": 24})
        ensure_topics(settings)
        configure(settings, self.corpus.companies(companies))
        with ExitStack() as stack:
            stack.callback(remove_data, settings)
            stack.callback(lambda: redis_of(settings).flushall())
            log = stack.enter_context((self.folder / "log").open("w+"))
            children = [Child(command, log, environment(settings, ONE_THREAD)) for command in commands]
            for child in children:
                stack.callback(child.finish)
            publish(settings, self._warm_up)
            try:
                if children:
                    wait_for(settings, WARM_UP, counts, children)
                    # For the group to settle, and a first start's chores to end.
                    time.sleep(2 + len(children))
                yield settings, [psutil.Process(child.pid) for child in children]
            except AssertionError:
                print((self.folder / "log").read_text()[-3000:], file=sys.stderr)
                raise

    def work_off(self, settings, processes, messages, before=WARM_UP, counts=True):
        """The processes stand still while the backlog is written, so that they find all of it waiting."""
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        publish(settings, messages)
        groups = processes, self._kafka, self._redis
        spent, started = [cpu_seconds(group) for group in groups], time.perf_counter()
        for process in processes:
            process.send_signal(signal.SIGCONT)
        wait_for(settings, before + len(messages), counts)
        seconds = [cpu_seconds(group) - earlier for group, earlier in zip(groups, spent, strict=True)]
        seconds.insert(1, time.perf_counter() - started)
        return Cost(*(1e6 * s / len(messages) for s in seconds), processes[0].memory_info().rss / 2**20)

    def race(self, commands, messages, companies=500, counts=True):
        with self.running(commands, companies, counts) as (settings, processes):
            return self.work_off(settings, processes, messages, counts=counts)


def wait_for(settings, total, counts, children=()):
    """Until the scored topic holds `total` records, and Redis has counted exactly as many."""

    async def counted():
        async with open_store(settings) as store:
            return (await read_windows(store, "mood", datetime.now(UTC), names=["all"]))["all"]["30d"].count

    places = {
        TopicPartition(settings.kafka.topic("scored.headlines"), n): OffsetSpec.LATEST for n in range(24)
    }
    deadline = time.monotonic() + 900
    with admin_client(settings, "follow the scored topic", timeout=60) as admin:
        while sum(end.offset for end in admin.list_partition_offsets(places).values()) < total:
            assert time.monotonic() < deadline and all(child.running for child in children), (
                "the contender stopped"
            )
            time.sleep(0.1)
    if counts:
        eventually(lambda: asyncio.run(counted()) == total)
