"""The alerter: for each batch it writes decisions, then alerts, then Redis, and only then commits."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import UTC, datetime

from aiokafka import TopicPartition

from newsvane.alerts import Alert, Decision
from newsvane.config.entries import Company, Marker
from newsvane.config.log import write_config
from newsvane.errors import UnavailableError
from newsvane.kafka.scan import KafkaRecord
from newsvane.metrics import ALERTS, DECISIONS
from newsvane.model import Model
from newsvane.records import Mention, encode
from newsvane.settings import Settings
from newsvane.store.alerts import queue_alerts, queue_decisions
from newsvane.store.connection import redis_errors
from newsvane.store.health import read_health
from newsvane.store.positions import advance
from newsvane_streams.alerter.decider import add_telling_words, take
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy
from newsvane_streams.alerter.reading import read_all
from newsvane_streams.alerter.restore import restore
from newsvane_streams.alerter.silence import silence_alert
from newsvane_streams.alerter.starts import destination_starts
from newsvane_streams.alerter.view import VIEW, alerts_view
from newsvane_streams.batches import Batch, Source
from newsvane_streams.repair import keep_repaired
from newsvane_streams.role import Role, run_role

log = logging.getLogger(__name__)
_BATCH = 1024
_BREATH = 64  # Mentions between two chances for the group's heartbeat.
_SILENCE_SECONDS = 10


class Alerter:
    def __init__(self, role: Role, model: Model) -> None:
        self._role, self._model = role, model
        self._memories: dict[int, Memory] = {}
        self._policy = Policy(role.settings.alerts)
        self._warned: set[str] = set()
        self._silence_due = 0.0

    async def assigned(self, partitions: set[TopicPartition]) -> None:
        self._memories = {}  # Let go of the old before the new is read.
        numbers = {place.partition for place in partitions}
        self._memories = await restore(self._role.settings, numbers, self._current_policy())

    async def handle(self, batch: Batch) -> None:
        role, topic = self._role, self._role.settings.kafka.topic
        decisions = await self._decide(batch.records)
        alerts = [alert for decision in decisions for alert in decision.alerts]
        keyed = [(decision.mention.company.id.encode(), encode(decision)) for decision in decisions]
        await role.writer.send({topic("decisions"): keyed})
        await self._publish(alerts)
        # Alerts do not wait for Redis. The positions that it misses here have the view repaired later.
        with suppress(UnavailableError), redis_errors():
            pipe = role.store.redis.pipeline()
            queue_decisions(role.store, pipe, decisions)
            queue_alerts(role.store, pipe, alerts)
            advance(role.store, pipe, VIEW, batch.spans)
            await pipe.execute()
        for decision in decisions:
            DECISIONS.labels(decision.reason).inc()
        if 0 in self._memories and time.monotonic() > self._silence_due:  # One alerter has partition 0.
            self._silence_due = time.monotonic() + _SILENCE_SECONDS
            with suppress(UnavailableError), redis_errors():
                await self._report_silence()

    async def _decide(self, records: list[KafkaRecord]) -> list[Decision]:
        policy, decisions = self._current_policy(), []
        for partition, memory in self._memories.items():
            for mention in read_all(Mention, (record for record in records if record.partition == partition)):
                decisions.append(take(mention, memory, policy))
                if len(decisions) % _BREATH == 0:
                    await asyncio.sleep(0)
        for first in range(0, len(decisions), _BREATH):
            add_telling_words(decisions[first : first + _BREATH], self._model)
            await asyncio.sleep(0)
        return decisions

    async def _publish(self, alerts: list[Alert]) -> None:
        topic = self._role.settings.kafka.topic("alerts")
        await self._role.writer.send({topic: [(alert.id.encode(), encode(alert)) for alert in alerts]})
        for alert in alerts:
            ALERTS.labels(alert.kind).inc()

    async def _report_silence(self) -> None:
        role = self._role
        told = role.config.current.of(Marker)
        if found := silence_alert(await read_health(role.store), told, role.settings.alerts):
            alert, markers = found
            await self._publish([alert])
            pipe = role.store.redis.pipeline()
            queue_alerts(role.store, pipe, [alert])
            await pipe.execute()
            await write_config(role.settings, role.writer, markers)

    def _current_policy(self) -> Policy:
        config = self._role.config.current
        if config is not self._policy.config:
            self._policy = Policy(self._role.settings.alerts, config)
            for warning in set(self._policy.unmatched() if config.of(Company) else ()) - self._warned:
                self._warned.add(warning)
                log.warning("%s", warning)
        return self._policy


def run_alerter(settings: Settings) -> None:
    started = datetime.now(UTC)
    model = Model.load(settings.model)

    async def build(role: Role) -> list[Source]:
        await destination_starts(role, started)
        role.spawn(lambda: keep_repaired(role, alerts_view(settings, role.store)))
        topics = [settings.kafka.topic("mentions")]
        return [Source(settings.kafka.group("alerter"), topics, Alerter(role, model), max_records=_BATCH)]

    run_role(settings, "alerter", build)
