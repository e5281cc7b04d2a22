"""Writes and reads topics with plain kafka-python, as an outsider would. Topics go by their short names."""

import json

import msgspec
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from newsvane.kafka.clients import client_options
from tests.support.waiting import eventually


def produce(settings, topic, values, key=None, **options):
    """Each value is bytes, a dict or a record. `key` is bytes, or a function from a value to them."""
    producer = KafkaProducer(**client_options(settings), **options)
    try:
        sent = [
            producer.send(
                settings.kafka.topic(topic),
                value if isinstance(value, bytes) else msgspec.json.encode(value),
                key(value) if callable(key) else key,
            )
            for value in values
        ]
        producer.flush()
        for future in sent:
            future.get()
    finally:
        producer.close()


def consume(settings, topic, count=0, timeout=90, raw=False):
    """The whole topic, once it holds at least `count` records: as JSON, or `raw` from Kafka."""
    name = settings.kafka.topic(topic)
    consumer = KafkaConsumer(**client_options(settings), auto_offset_reset="earliest", fetch_max_wait_ms=50)
    records = []
    try:
        places = [TopicPartition(name, n) for n in eventually(lambda: consumer.partitions_for_topic(name))]
        consumer.assign(places)

        def read_to_the_end():
            ends = consumer.end_offsets(places)
            while any(consumer.position(place) < end for place, end in ends.items()):
                for batch in consumer.poll(200, max_records=10_000).values():
                    records.extend(batch)
            assert len(records) >= count, f"{name} holds {len(records)} records, not {count}"
            return True

        eventually(read_to_the_end, timeout)
    finally:
        consumer.close()
    return records if raw else [record.value and json.loads(record.value) for record in records]
