import asyncio
from contextlib import suppress

from newsvane.kafka.topics import ensure_topics
from newsvane.kafka.writer import open_writer
from newsvane.probes import Probes
from newsvane_streams.batches import Source
from newsvane_streams.patience import Patience
from newsvane_streams.role import open_sources


class Slow:
    """While it handles the first batch, two records arrive apart. It never asks for the next batch."""

    def __init__(self, writer, topic):
        self.writer, self.topic, self.batches, self.done = writer, topic, [], asyncio.Event()

    async def send(self, value):
        await self.writer.send({self.topic: [(b"one partition", value)]})
        await asyncio.sleep(0.3)

    async def assigned(self, partitions):
        pass

    async def handle(self, batch):
        values = [record.value for record in batch.records]
        if values:
            self.batches.append(values)
        if values == [b"first"]:
            await self.send(b"second")
            await self.send(b"third")
        if b"third" in values:
            self.done.set()


def test_a_late_fetch_takes_all_that_arrived_during_a_batch(settings):
    topic = settings.kafka.topic("headlines")
    ensure_topics(settings)

    async def batches():
        async with open_writer(settings) as writer, asyncio.timeout(60):
            handler, patience = Slow(writer, topic), Patience(settings, Probes(settings, "worker"))
            wanted = Source(settings.kafka.group("worker"), [topic], handler, fetches_late=True)
            await handler.send(b"first")
            async with open_sources(settings, "test", [wanted], patience) as (source,):
                running = asyncio.create_task(source.run())
                await handler.done.wait()
                await source.finish()
                running.cancel()
                with suppress(asyncio.CancelledError):
                    await running
            return handler.batches

    assert asyncio.run(batches()) == [[b"first"], [b"second", b"third"]]
