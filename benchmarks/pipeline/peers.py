"""One contender's process: `python -m benchmarks.pipeline.peers ENGINE SCORER FOLDER`.

Each uses our decoder, matcher, records and Redis script, so only the engine and the scorer differ.
"""

import asyncio
import gc
import sys
from collections import namedtuple
from pathlib import Path

from redis import Redis

from benchmarks.pipeline.scorers import SCORERS
from newsvane.config.log import read_config
from newsvane.kafka.scan import BATCH_RECORDS, scan
from newsvane.kafka.writer import open_writer
from newsvane.scorer import Scorer
from newsvane.settings.load import load_settings
from newsvane.store.connection import Store
from newsvane.store.counts import count_command
from newsvane_streams.worker.scoring import Scoring

Record = namedtuple("Record", "topic partition offset timestamp key value")
PRODUCER = {"acks": "all", "partitioner": "murmur2_random"}


class Job:
    def __init__(self, scorer, folder):
        self.settings = settings = load_settings()
        self.topic, self.group = settings.kafka.topic("headlines"), settings.kafka.group("worker")
        self.config, self.store = asyncio.run(read_config(settings)), Store(settings)
        self.scoring = Scoring(Scorer(model=SCORERS[scorer](folder)), settings.kafka.topic("reviews"))
        self.redis = Redis.from_url(settings.redis.url.get_secret_value())

    def score(self, records):
        """The messages for each topic, and the Redis command that counts them."""
        outputs = self.scoring.score(self.config, records)
        return outputs.messages(self.settings), count_command(self.store, "headlines", outputs.headlines)


def settle_gc():
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)


def bytewax(job):
    import bytewax.operators as op
    from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSource
    from bytewax.dataflow import Dataflow
    from bytewax.run import cli_main

    def process(batch):
        for at in range(0, len(batch), BATCH_RECORDS):
            share = batch[at : at + BATCH_RECORDS]
            messages, command = job.score(
                [Record(m.topic, m.partition, m.offset, m.timestamp[1], m.key, m.value) for m in share]
            )
            job.redis.execute_command(*command)
            yield from [
                KafkaSinkMessage(key, value, topic)
                for topic, pairs in messages.items()
                for key, value in pairs
            ]

    brokers, flow = [job.settings.kafka.servers], Dataflow("peer")
    commits = {"group.id": job.group, "enable.auto.commit": "true"}
    source = KafkaSource(brokers, [job.topic], add_config=commits, batch_size=BATCH_RECORDS)
    op.output(
        "out",
        op.flat_map_batch("score", op.input("in", flow, source), process),
        KafkaSink(brokers, None, PRODUCER),
    )
    settle_gc()
    cli_main(flow)


def quix(job):
    from quixstreams import Application
    from quixstreams.sinks import BatchingSink

    app = Application(
        job.settings.kafka.servers,
        consumer_group=job.group,
        auto_offset_reset="earliest",
        auto_create_topics=False,
        producer_extra_config=PRODUCER,
        commit_interval=0.5,
        loglevel="WARNING",
    )
    producer = app.get_producer()

    class Scores(BatchingSink):
        """A sink is where Quix Streams hands over batches, before it commits."""

        def write(self, batch):
            for share in batch.iter_chunks(BATCH_RECORDS):
                records = [
                    Record(batch.topic, batch.partition, i.offset, i.timestamp, i.key, i.value) for i in share
                ]
                messages, command = job.score(records)
                for topic, pairs in messages.items():
                    for key, value in pairs:
                        producer.produce(topic, value, key)
                producer.flush()
                job.redis.execute_command(*command)

    app.dataframe(app.topic(job.topic, value_deserializer="bytes")).sink(Scores())
    settle_gc()
    app.run()


def faust(job):
    """As its tutorial writes an agent: a record at a time."""
    import faust

    async def main():
        broker, folder = f"kafka://{job.settings.kafka.servers}", job.settings.home / "faust"
        app = faust.App(
            job.group,
            broker=broker,
            value_serializer="raw",
            web_enabled=False,
            datadir=folder,
            topic_disable_leader=True,
        )
        outputs = {
            name: app.topic(name) for name in map(job.settings.kafka.topic, ("scored.headlines", "mentions"))
        }

        @app.agent(app.topic(job.topic), name="score")
        async def score(stream):
            async for event in stream.events():
                m = event.message
                record = Record(m.topic, m.partition, m.offset, int(m.timestamp * 1000), m.key, event.value)
                messages, command = job.score([record])
                for topic, pairs in messages.items():
                    for key, value in pairs:
                        await outputs[topic].send(key=key, value=value)
                await job.store.redis.execute_command(*command)

        await app.start()
        settle_gc()
        await asyncio.Event().wait()

    asyncio.run(main())


def bare(job):
    """Only consumes and produces: the transport's share of the limit."""

    async def main():
        async with open_writer(job.settings) as writer:
            settle_gc()
            async for records in scan(job.settings, [job.topic], follow=True):
                await writer.send(
                    {job.settings.kafka.topic("scored.headlines"): [(r.key, r.value) for r in records]}
                )

    asyncio.run(main())


if __name__ == "__main__":
    engine, scorer, folder = sys.argv[1:]
    {"bytewax": bytewax, "quix": quix, "faust": faust, "bare": bare}[engine](Job(scorer, Path(folder)))
