"""Writes whole batches, and returns only when Kafka has acknowledged them."""

import asyncio
import random
import time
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


def split(messages: Iterable[Message], partitions: int) -> list[list[Message]]:
    """Each partition's messages. A key goes where Kafka's own default partitioner puts it."""
    shares: list[list[Message]] = [[] for _ in range(partitions)]
    keyless = random.randrange(partitions)
    for message in messages:
        key = message[0]
        place = keyless if key is None else (murmurhash2(key, _KAFKA_SEED) & 0x7FFFFFFF) % partitions
        shares[place].append(message)
    return shares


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
                for partition, share in enumerate(
                    split(batch, len(await self._producer.partitions_for(topic)))
                )
            ]
            while shares := [share for share in shares if share[2]]:
                await self._send_round(shares)

    async def ping(self) -> None:
        """Returns if a broker answers."""
        with kafka_errors(self._settings, "list its topics"):
            if not await asyncio.shield(self._producer.client.force_metadata_update()):
                raise TimeoutError

    async def _send_round(self, shares: list[tuple[str, int, list[Message]]]) -> None:
        """Takes one batch off each partition's share. A task for each would cost more than a small batch."""
        now, acknowledgements = int(time.time() * 1000), []
        try:
            for topic, partition, share in shares:
                builder = self._producer.create_batch()
                append = builder.append
                for key, value in share:
                    if append(timestamp=now, key=key, value=value) is None:  # An empty batch takes any size.
                        break
                del share[: builder.record_count()]
                builder.close()
                acknowledgements.append(await self._producer.send_batch(builder, topic, partition=partition))
            for acknowledgement in acknowledgements:
                await acknowledgement
        except BaseException:
            asyncio.gather(*acknowledgements, return_exceptions=True)  # Or each would log its own failure.
            raise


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
