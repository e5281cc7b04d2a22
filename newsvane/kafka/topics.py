"""The topics, how each is to be configured, and how far a group lags on them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from kafka import TopicPartition
from kafka.admin import KafkaAdminClient, OffsetSpec
from kafka.errors import (
    CoordinatorLoadInProgressError,
    CoordinatorNotAvailableError,
    LeaderNotAvailableError,
    NoError,
    NotCoordinatorError,
    NotLeaderForPartitionError,
    TopicAlreadyExistsError,
    UnknownTopicOrPartitionError,
    for_code,
)

from newsvane.errors import NewsvaneError
from newsvane.kafka.clients import client_options, kafka_errors
from newsvane.settings import Settings
from newsvane.settings.servers import Topic

DAY_MS = 86_400_000
Answer = TypeVar("Answer")
_NOT_YET = (
    *(CoordinatorNotAvailableError, CoordinatorLoadInProgressError, NotCoordinatorError),
    *(LeaderNotAvailableError, NotLeaderForPartitionError, UnknownTopicOrPartitionError),
)


class Layout(NamedTuple):
    partitions: int
    days: int | None  # None: compacted, and kept for good.


LAYOUTS: dict[Topic, Layout] = {
    "headlines": Layout(24, 7),
    "reviews": Layout(24, 7),
    "scored.headlines": Layout(24, 35),
    "scored.reviews": Layout(24, 35),
    "mentions": Layout(12, 35),
    "decisions": Layout(12, 35),
    "alerts": Layout(1, 35),
    "dead": Layout(1, 35),
    "config": Layout(1, None),
}


def topic_options(settings: Settings, topic: Topic) -> dict[str, Any]:
    """What to create a topic with. A replication of -1 takes the broker's default."""
    partitions, days = LAYOUTS[topic]
    configs = (
        {"cleanup.policy": "delete", "retention.ms": str(days * DAY_MS)}
        if days
        else {"cleanup.policy": "compact"}
    )
    if settings.kafka.min_insync:
        configs["min.insync.replicas"] = str(settings.kafka.min_insync)
    return {
        "num_partitions": min(partitions, settings.kafka.max_partitions),
        "replication_factor": settings.kafka.replication or -1,
        "configs": configs,
    }


@contextmanager
def admin_client(settings: Settings, doing: str, timeout: float = 10) -> Iterator[KafkaAdminClient]:
    milliseconds = int(timeout * 1000)
    with kafka_errors(settings, doing):
        admin = KafkaAdminClient(
            **client_options(settings), bootstrap_timeout_ms=milliseconds, request_timeout_ms=milliseconds
        )
        try:
            yield admin
        finally:
            admin.close()


def missing_topics(settings: Settings, admin: KafkaAdminClient) -> list[Topic]:
    present = set(admin.list_topics())
    return [topic for topic in LAYOUTS if settings.kafka.topic(topic) not in present]


def ensure_topics(settings: Settings) -> None:
    """Creates the topics that are missing, or names those that it may not create."""
    with admin_client(settings, "create the topics", timeout=30) as admin:
        wanted = {
            settings.kafka.topic(t): topic_options(settings, t) for t in missing_topics(settings, admin)
        }
        if not wanted:
            return
        refused = [
            f"{topic['name']} ({topic.get('error_message') or error.__name__})"
            for topic in admin.create_topics(wanted, raise_errors=False)["topics"]
            if (error := for_code(topic["error_code"])) not in (NoError, TopicAlreadyExistsError)
        ]
        if refused:
            raise NewsvaneError(
                f"Kafka refused to create {', '.join(refused)}. `newsvane topics` prints what to ask for."
            )
        admin.wait_for_topics(list(wanted), timeout_ms=30_000)
        # A broker announces new partitions before it has made their logs, and refuses writes until then.
        newest = dict.fromkeys(_places(admin, list(wanted)), OffsetSpec.LATEST)
        ask_patiently(lambda: admin.list_partition_offsets(newest), seconds=60)


def ask_patiently(question: Callable[[], Answer], seconds: int = 5) -> Answer:
    """A new cluster makes its group coordinator, or a new partition its leader, in a moment."""
    for _ in range(5 * seconds):
        with suppress(*_NOT_YET):
            return question()
        time.sleep(0.2)
    return question()


def _places(admin: KafkaAdminClient, topics: Sequence[str]) -> list[TopicPartition]:
    return [
        TopicPartition(topic["name"], partition["partition_index"])
        for topic in admin.describe_topics(list(topics))
        for partition in topic["partitions"]
    ]


def group_lag(admin: KafkaAdminClient, group: str, topics: Sequence[str]) -> int:
    """How many records of these topics the group has yet to finish."""
    places = _places(admin, topics)
    if not places:
        return 0
    done = ask_patiently(lambda: admin.list_group_offsets(group)).get(group, {})
    first = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.EARLIEST))
    end = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
    return sum(
        max(0, end[place].offset - max(first[place].offset, done[place].offset if place in done else 0))
        for place in places
    )
