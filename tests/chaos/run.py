"""Sends a workload through three workers and an alerter, with a fault in the midst of each part of it."""

import asyncio
import random
import signal
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from newsvane.errors import UnavailableError
from newsvane.kafka.topics import admin_client, ensure_topics, group_lag
from newsvane.kafka.writer import open_writer
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.redis import LocalRedis
from tests.chaos.check import alert_failures, count_failures
from tests.chaos.workload import LATE, VICTIMS, WATCHED, Workload
from tests.support import Servers, eventually, make_settings, start_role
from tests.support.cluster import LocalCluster
from tests.support.commands import stop_roles
from tests.support.configs import watch
from tests.support.recount import redis_of

PATIENCE = 300


@dataclass
class Plan:
    headlines: int
    faults: list
    seed: int = 1
    brokers: int = 1
    kafka: dict = field(default_factory=dict)
    worker_env: dict = field(default_factory=dict)
    settle: int = PATIENCE


def publish(settings, messages):
    async def send():
        async with open_writer(settings) as writer:
            await writer.send({settings.kafka.topic("headlines"): messages})
        return True

    def attempt():
        with suppress(UnavailableError):
            return asyncio.run(send())

    eventually(attempt, PATIENCE)


def lag(settings, role="worker", topic="headlines"):
    with suppress(UnavailableError), admin_client(settings, "read the lag") as admin:
        return group_lag(admin, settings.kafka.group(role), [settings.kafka.topic(topic)])


class Chaos:
    """Each public method that takes no argument is a fault."""

    def __init__(self, plan, settings, brokers, redis):
        self.plan, self.settings, self.brokers, self.redis = plan, settings, brokers, redis
        self.pick, self.workload = random.Random(plan.seed), Workload(plan.seed)
        self.recoveries = {"kill": [], "terminate": []}
        self.workers = [self._start_worker() for _ in range(3)]
        self.alerter = start_role(settings, "alerter")

    def kill(self):
        self._replace_worker("kill", signal.SIGKILL)

    def terminate(self):
        self._replace_worker("terminate", signal.SIGTERM)

    def kill_alerter(self):
        time.sleep(self.pick.uniform(0.1, 0.4))  # Until the mentions reach it.
        self.alerter.kill()
        self.alerter = start_role(self.settings, "alerter")

    def freeze(self):
        frozen = self.pick.choice(self.workers).process
        frozen.send_signal(signal.SIGSTOP)
        time.sleep(self.settings.kafka.session_timeout + 1)
        self._send(200)  # Edits of what it holds, for the others to score first.
        self._drain()
        frozen.send_signal(signal.SIGCONT)

    def restart_broker(self):
        self.brokers[0].kill()
        self.brokers[0].start()

    def lose_broker(self):
        self.pick.choice(self.brokers).kill()

    def kill_redis(self):
        """It comes back without its last writes, as after a power cut or a failover."""
        self.redis.kill()
        log = max(
            (self.redis.folder / "appendonlydir").glob("*.incr.aof"), key=lambda file: file.stat().st_mtime
        )
        with log.open("r+b") as file:
            file.truncate(int(log.stat().st_size * 0.8))
        self.redis.start()

    def empty_redis(self):
        with redis_of(self.settings) as redis:
            redis.flushall()

    def watch_another(self):
        watch(self.settings, LATE)

    def run(self, say):
        faults = self.pick.sample(self.plan.faults, len(self.plan.faults))
        for number, fault in enumerate(faults, 1):
            eventually(lambda: all("Ready" in worker.output for worker in self.workers), PATIENCE)
            self._send(24)
            self._drain()
            self._send(-(-self.plan.headlines // len(faults)))
            time.sleep(self.pick.uniform(0, 0.03))
            say(f"{number}/{len(faults)} {fault}")
            getattr(self, fault)()
        self._drain()
        eventually(lambda: lag(self.settings, "alerter", "mentions") == 0, PATIENCE)
        deadline = time.monotonic() + self.plan.settle
        while (failures := self._failures()) and time.monotonic() < deadline:
            say(f"not yet: {failures[0]}")  # A repair, or a new company's history, may still be under way.
            time.sleep(2)
        return failures

    def _failures(self):
        failures = count_failures(self.settings, self.workload, "watch_another" in self.plan.faults)
        failures += alert_failures(self.settings, self.workload)
        return failures + [
            f"a role stopped: {r.output[-500:]}" for r in [*self.workers, self.alerter] if not r.running
        ]

    def _start_worker(self):
        return start_role(self.settings, "worker", env=self.plan.worker_env)

    def _replace_worker(self, fault, number):
        worker = self.workers.pop(self.pick.randrange(3))
        worker.process.send_signal(number)
        started = time.monotonic()
        self._send(200)  # Something waits on every partition, so an empty lag shows that all flow again.
        self._drain()
        self.recoveries[fault].append(time.monotonic() - started)
        worker.kill()
        self.workers.append(self._start_worker())

    def _send(self, articles):
        publish(self.settings, self.workload.messages(articles))

    def _drain(self):
        eventually(lambda: lag(self.settings) == 0, PATIENCE)


def run_chaos(plan, folder, say=print):
    """Returns what went wrong, and the run."""
    with ExitStack() as stack:
        kafka = stack.enter_context(
            LocalCluster(folder, plan.brokers) if plan.brokers > 1 else LocalKafka(folder / "kafka")
        )
        redis = stack.enter_context(LocalRedis(folder / "redis"))
        settings = make_settings(Servers(kafka.address, redis.url), folder / "home", kafka=plan.kafka)
        stack.callback(stop_roles, settings)
        ensure_topics(settings)
        watch(settings, *WATCHED, *VICTIMS)
        chaos = Chaos(plan, settings, getattr(kafka, "brokers", [kafka]), redis)
        return chaos.run(say), chaos
