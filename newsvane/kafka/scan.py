"""Reads topics without a consumer group: a history, a tail, or the config."""

from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

from aiokafka import AIOKafkaConsumer, TopicPartition

from newsvane.errors import NewsvaneError
from newsvane.kafka.clients import client_options, kafka_errors
from newsvane.settings import Settings

BATCH_RECORDS = 4096


class KafkaRecord(Protocol):
    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None


def consumer_options(settings: Settings) -> dict[str, Any]:
    """What every aiokafka consumer uses: manual commits, the earliest record, and a bounded prefetch."""
    return client_options(settings) | {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "fetch_max_bytes": 8 * 2**20,
        "max_partition_fetch_bytes": 2**19,
        "request_timeout_ms": 15_000,
    }


async def scan(
    settings: Settings,
    topics: Sequence[str],
    *,
    partitions: Collection[int] | None = None,
    since: datetime | None = None,
    offsets: Mapping[tuple[str, int], int] | None = None,
    follow: bool = False,
) -> AsyncGenerator[list[KafkaRecord], None]:
    """Yields batches up to the ends as they stood at the start or, with `follow`, for ever.

    It starts at `offsets` where given, else at the first record written at `since`, else at the earliest.
    Wrap it in `contextlib.aclosing` if the loop may end early.
    """
    consumer = AIOKafkaConsumer(*topics, **consumer_options(settings))
    try:
        with kafka_errors(settings, f"read {', '.join(topics)}"):
            await consumer.start()
            places = _places(consumer, topics, partitions)
            consumer.unsubscribe()
            if not places:
                return
            consumer.assign(places)
            ends: dict[TopicPartition, int] = await consumer.end_offsets(places)
            for place, start in (await _starts(consumer, ends, since)).items():
                start = max(start, (offsets or {}).get(place, 0))
                consumer.seek(place, start)
                if not follow and start >= ends[place]:
                    consumer.pause(place)
                    del ends[place]
            while ends:
                fetched = await consumer.getmany(
                    timeout_ms=5000 if follow else 200, max_records=BATCH_RECORDS
                )
                for place in () if follow else list(ends):
                    if await consumer.position(place) >= ends[place]:
                        consumer.pause(place)
                        del ends[place]
                if fetched:
                    yield [record for records in fetched.values() for record in records]
    finally:
        await consumer.stop()


def _places(
    consumer: AIOKafkaConsumer, topics: Sequence[str], wanted: Collection[int] | None
) -> list[TopicPartition]:
    places = []
    for topic in topics:
        numbers = consumer.partitions_for_topic(topic)
        if not numbers:
            raise NewsvaneError(f"The topic {topic} is missing, or may not be read. See `newsvane topics`.")
        places += [TopicPartition(topic, number) for number in numbers if wanted is None or number in wanted]
    return places


async def _starts(
    consumer: AIOKafkaConsumer, ends: dict[TopicPartition, int], since: datetime | None
) -> dict[TopicPartition, int]:
    if since is None:
        return dict(await consumer.beginning_offsets(list(ends)))
    found = await consumer.offsets_for_times(dict.fromkeys(ends, max(0, int(since.timestamp() * 1000))))
    return {place: first.offset if (first := found.get(place)) else end for place, end in ends.items()}
