"""Every company's label, with kafka-python alone: python examples/with_kafka_python.py HOST:PORT [TOPIC]"""

import json
import sys

from kafka import KafkaConsumer

servers, topic, *_ = [*sys.argv[1:], "newsvane.scored.headlines"]
consumer = KafkaConsumer(
    topic,
    bootstrap_servers=servers,
    group_id="labels",
    auto_offset_reset="earliest",  # The default skips all that was scored before the first run.
    enable_auto_commit=False,
)
while True:
    batches = consumer.poll(1000)
    for messages in batches.values():
        for message in messages:
            headline = json.loads(message.value)
            for company in headline["companies"]:
                print(company["name"], company["label"], repr(headline["title"]), flush=True)
    if batches:
        consumer.commit()  # After the work, so that a crash repeats it and never skips it.
