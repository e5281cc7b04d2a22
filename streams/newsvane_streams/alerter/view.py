"""Restores the Redis view of alerts and decisions from their topics. Nothing alerts again."""

from redis.asyncio.client import Pipeline

from newsvane.alerts import Alert, Decision
from newsvane.kafka.scan import KafkaRecord
from newsvane.settings import Settings
from newsvane.store.alerts import queue_alerts, queue_decisions
from newsvane.store.connection import Store
from newsvane_streams.alerter.reading import read_all
from newsvane_streams.repair import View

VIEW = "alerts"


def alerts_view(settings: Settings, store: Store) -> View:
    decisions, alerts = settings.kafka.topic("decisions"), settings.kafka.topic("alerts")

    def apply(pipe: Pipeline, records: list[KafkaRecord]) -> None:
        queue_decisions(store, pipe, read_all(Decision, (r for r in records if r.topic == decisions)), False)
        queue_alerts(store, pipe, read_all(Alert, (r for r in records if r.topic == alerts)), False)

    return View(VIEW, [decisions, alerts], apply)
