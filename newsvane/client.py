"""Follows the scored topics from a Python program."""

import logging
import time
from collections.abc import Generator
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import CommitFailedError, KafkaError, KafkaTimeoutError, RebalanceInProgressError
from kafka.structs import MemberState

from newsvane.alerts import Alert, Decision
from newsvane.errors import NewsvaneError
from newsvane.kafka.clients import client_options, kafka_errors
from newsvane.records import Dead, Mention, ScoredHeadline, ScoredReview
from newsvane.selection import Names, Selection
from newsvane.settings import Settings
from newsvane.settings.load import load_settings

log = logging.getLogger(__name__)
_COMMIT_SECONDS = 1.0
_TIMEOUT_MS = 10_000
_PASSING = (CommitFailedError, KafkaTimeoutError, RebalanceInProgressError)


class Options(TypedDict, total=False):
    group: str | None
    company: Names
    label: Names
    start: Literal["earliest", "latest"]
    follow: bool
    home: str | PathLike[str] | None
    settings: Settings | None


@overload
def subscribe(
    topic: Literal["scored"] = ..., **options: Unpack[Options]
) -> Generator[ScoredHeadline, None, None]: ...
@overload
def subscribe(
    topic: Literal["reviews"], **options: Unpack[Options]
) -> Generator[ScoredReview, None, None]: ...
@overload
def subscribe(topic: Literal["mentions"], **options: Unpack[Options]) -> Generator[Mention, None, None]: ...
@overload
def subscribe(topic: Literal["decisions"], **options: Unpack[Options]) -> Generator[Decision, None, None]: ...
@overload
def subscribe(topic: Literal["alerts"], **options: Unpack[Options]) -> Generator[Alert, None, None]: ...
@overload
def subscribe(topic: Literal["dead"], **options: Unpack[Options]) -> Generator[Dead, None, None]: ...
def subscribe(
    topic: str = "scored",
    *,
    group: str | None = None,
    company: Names = None,
    label: Names = None,
    start: Literal["earliest", "latest"] = "earliest",
    follow: bool = True,
    home: str | PathLike[str] | None = None,
    settings: Settings | None = None,
) -> Generator[Any, None, None]:
    """Yields a topic's records, without repeats. An edit has the same `id`, and a higher `rev`.

    With a `group`, it goes on where that group stopped, and its processes share the records. A record is
    finished once the next one is asked for, so the one in hand at an exception or a `break` comes again.
    `start` is where a new group begins. Without `follow`, it ends when it has caught up.
    """
    selection = Selection(topic, company, label)
    if start not in ("earliest", "latest"):
        raise NewsvaneError(f'start is "earliest" or "latest", not {start!r}.')
    return _records(settings or load_settings(Path(home) if home else None), selection, group, start, follow)


def _records(
    settings: Settings, selection: Selection, group: str | None, start: str, follow: bool
) -> Generator[Any, None, None]:
    topic = settings.kafka.topic(selection.topic)
    with kafka_errors(settings, f"read {topic}"):
        consumer = KafkaConsumer(
            **client_options(settings),
            group_id=group,
            auto_offset_reset=start,
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            isolation_level="read_committed",
            bootstrap_timeout_ms=_TIMEOUT_MS,
            session_timeout_ms=_TIMEOUT_MS,
        )
        progress = _Progress(consumer, group)
        try:
            _join(consumer, topic, group)
            while True:
                fetched = consumer.poll(1000 if follow else 200)
                if start == "latest":
                    progress.note_start(fetched)
                deadline = time.monotonic() + _COMMIT_SECONDS
                for place, message in ((p, m) for p, messages in fetched.items() for m in messages):
                    if (record := selection.pick(message.value)) is not None:
                        yield record
                    progress.finish(place, message.offset)
                    if time.monotonic() > deadline:
                        # A slow caller must not overstay in one batch, or the group would expel it.
                        progress.put_back(fetched)
                        break
                # Before the next poll, in which the partitions may pass to another process.
                progress.commit()
                if not (follow or fetched) and _caught_up(consumer):
                    return
        finally:
            progress.commit()
            consumer.close(autocommit=False, timeout_ms=_TIMEOUT_MS)


def _join(consumer: KafkaConsumer, topic: str, group: str | None) -> None:
    partitions = consumer.partitions_for_topic(topic)
    if not partitions:
        raise NewsvaneError(f"The topic {topic} is missing, or may not be read. Has a worker run yet?")
    if group:
        consumer.subscribe([topic])
    else:
        consumer.assign([TopicPartition(topic, number) for number in partitions])


def _caught_up(consumer: KafkaConsumer) -> bool:
    places = list(consumer.assignment())
    if not places:  # Still joining, or one process too many for the partitions.
        return bool(consumer.group_metadata().state == MemberState.STABLE)
    return all(consumer.position(place) >= end for place, end in consumer.end_offsets(places).items())


class _Progress:
    """How far the caller has got in each partition."""

    def __init__(self, consumer: KafkaConsumer, group: str | None) -> None:
        self._consumer = consumer
        self._group = group
        self._next: dict[TopicPartition, int] = {}
        self._noted: set[TopicPartition] = set()

    def finish(self, place: TopicPartition, offset: int) -> None:
        self._next[place] = offset + 1

    def note_start(self, fetched: dict[TopicPartition, list[Any]]) -> None:
        """A quiet partition needs a commit too, or "latest" would skip what arrives between two runs."""
        for place in self._consumer.assignment() - self._noted:
            self._next[place] = (
                fetched[place][0].offset if place in fetched else self._consumer.position(place)
            )
            self._noted.add(place)

    def put_back(self, fetched: dict[TopicPartition, list[Any]]) -> None:
        for place in self._consumer.assignment() & fetched.keys():
            self._consumer.seek(place, self._next.get(place, fetched[place][0].offset))

    def commit(self) -> None:
        offsets, self._next = self._next, {}
        if not (self._group and offsets):
            return
        try:
            self._consumer.commit(
                {place: OffsetAndMetadata(offset, "", -1) for place, offset in offsets.items()}, _TIMEOUT_MS
            )
        except KafkaError as error:
            if not (error.retriable or isinstance(error, _PASSING)):
                raise
            log.warning("Could not commit, so some records may come again: %s", error)
