"""Kafka: client options, topics, and batched reading and writing."""

import logging

# aiokafka warns of each retry. Without a handler, Python would print those in every command's output.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())
