"""Moves the outbox to Kafka on a thread. A record leaves the outbox once Kafka has acknowledged it."""

import fcntl
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import cast

from kafka import KafkaProducer

from newsvane.errors import UnavailableError
from newsvane.kafka.clients import client_options, kafka_errors
from newsvane.kafka.topics import ensure_topics
from newsvane.metrics import CRAWLED, OUTBOX
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.settings.servers import Topic
from newsvane_spiders.polling.state import State

_BATCH = 2000
_GATHER = 0.05  # A request to Kafka costs as much as a poll, so polls that end together share one.
_CHECK_EVERY = 4
_TIMEOUT_MS = 10_000


class KafkaPipeline:
    """`failure` is what stopped it: a denial, or a state file that it cannot use. Outages it waits out."""

    def __init__(self, settings: Settings, path: Path, probes: Probes) -> None:
        self._settings, self._path, self._probes = settings, path, probes
        self._options = client_options(settings)
        self._producer: KafkaProducer | None = None
        self._woken = threading.Event()
        self._finishing = False
        self._checked = 0.0
        self.failure: Exception | None = None
        probes.problems["starting"] = "Connecting to Kafka."
        self._thread = threading.Thread(target=self._run, name="kafka-pipeline", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def finish(self) -> None:
        """Tells it to stop once the outbox is empty, or Kafka has failed once more."""
        self._finishing = True
        self.wake()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _run(self) -> None:
        try:
            with closing(State(self._path)) as state, self._path.with_suffix(".sending").open("w") as lock:
                last_round = False
                while not last_round:
                    self._woken.clear()
                    last_round = self._finishing
                    fcntl.flock(lock, fcntl.LOCK_EX)  # Two crawlers on one file would send a record twice.
                    self._round(state)
                    fcntl.flock(lock, fcntl.LOCK_UN)
                    if not last_round:
                        self._woken.wait(_CHECK_EVERY if self._producer else 1)
                        time.sleep(_GATHER)
        except Exception as error:
            self.failure = error
        finally:
            self._disconnect()

    def _round(self, state: State) -> None:
        try:
            with kafka_errors(self._settings, "store headlines and reviews"):
                producer = self._connected()
                while batch := state.outbox(_BATCH):
                    self._send(producer, state, batch)
        except UnavailableError as error:
            self._disconnect()
            self._probes.report("kafka", f"{error} New items wait in the outbox.")
        else:
            self._probes.report("kafka", None)
        self._probes.problems.pop("starting", None)
        OUTBOX.set(state.unsent())

    def _connected(self) -> KafkaProducer:
        if self._producer is None:
            ensure_topics(self._settings)
            self._producer = KafkaProducer(
                **self._options,
                acks="all",
                linger_ms=5,
                batch_size=256 * 1024,
                allow_auto_create_topics=False,
                metrics_enabled=False,
                max_block_ms=_TIMEOUT_MS,
                request_timeout_ms=_TIMEOUT_MS,
                delivery_timeout_ms=_TIMEOUT_MS + 2000,
            )
            self._checked = time.monotonic()
        elif time.monotonic() - self._checked > 4 * _CHECK_EVERY:  # Readiness holds on a quiet night too.
            ensure_topics(self._settings)
            self._checked = time.monotonic()
        return self._producer

    def _send(
        self, producer: KafkaProducer, state: State, batch: list[tuple[int, str, bytes, bytes]]
    ) -> None:
        name = self._settings.kafka.topic
        futures = [producer.send(name(cast(Topic, topic)), value, key) for _, topic, key, value in batch]
        producer.flush(_TIMEOUT_MS / 1000 * 2)
        done = [row for row, future in zip(batch, futures, strict=True) if future.succeeded()]
        state.acknowledge(row[0] for row in done)
        for topic, count in Counter(row[1] for row in done).items():
            CRAWLED.labels(topic).inc(count)
        for future in futures:
            if not future.succeeded():
                future.get(0)
        self._checked = time.monotonic()

    def _disconnect(self) -> None:
        if self._producer is not None:
            self._producer.close(timeout=1)
            self._producer = None
