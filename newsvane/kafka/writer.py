"""Writes whole batches, and returns only when Kafka has acknowledged them."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaProducer
from murmurhash2 import murmurhash2

from newsvane.kafka.clients import client_options, kafka_errors
from newsvane.settings import Settings

Message = tuple[bytes | None, bytes | None]
"""A key and a value."""

_BATCH_BYTES = 512 * 1024  # Well under a broker's default limit of 1 MiB.
_KAFKA_SEED = 0x9747B28C


def partition_of(key: bytes, partitions: int) -> int:
    """Where Kafka's own default partitioner puts this key."""
    return int(murmurhash2(key, _KAFKA_SEED) & 0x7FFFFFFF) % partitions


class Writer:
    def __init__(self, settings: Settings, producer: AIOKafkaProducer) -> None:
        self._settings = settings
        self._producer = producer

    async def send(self, messages: Mapping[str, Iterable[Message]]) -> None:
        """Sends the messages of each topic. Those with one key keep their order."""
        with kafka_errors(self._settings, f"write to {', '.join(messages)}"):
            shares = [
                (topic, partition, share)
                for topic, batch in messages.items()
                if batch
                for partition, share in (await self._split(topic, batch)).items()
            ]
            outcomes = await asyncio.gather(*(self._send(*share) for share in shares), return_exceptions=True)
            for outcome in outcomes:
                if outcome is not None:
                    raise outcome

    async def ping(self) -> None:
        """Returns if a broker answers."""
        with kafka_errors(self._settings, "list its topics"):
            if not await asyncio.shield(self._producer.client.force_metadata_update()):
                raise TimeoutError

    async def _split(self, topic: str, batch: Iterable[Message]) -> dict[int, list[Message]]:
        count = len(await self._producer.partitions_for(topic))
        keyless = random.randrange(count)
        shares = defaultdict(list)
        for message in batch:
            key = message[0]
            shares[keyless if key is None else partition_of(key, count)].append(message)
        return shares

    async def _send(self, topic: str, partition: int, share: list[Message]) -> None:
        producer = self._producer
        now = int(time.time() * 1000)
        builder = producer.create_batch()
        for key, value in share:
            if builder.append(timestamp=now, key=key, value=value) is None:
                await (await producer.send_batch(builder, topic, partition=partition))
                builder = producer.create_batch()
                builder.append(timestamp=now, key=key, value=value)  # An empty batch takes any size.
        builder.close()
        await (await producer.send_batch(builder, topic, partition=partition))


@asynccontextmanager
async def open_writer(settings: Settings) -> AsyncIterator[Writer]:
    producer = AIOKafkaProducer(
        **client_options(settings), acks="all", max_batch_size=_BATCH_BYTES, request_timeout_ms=10_000
    )
    try:
        with kafka_errors(settings, "connect"):
            await producer.start()
        yield Writer(settings, producer)
    finally:
        await producer.stop()
