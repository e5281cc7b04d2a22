"""Kafka: client options, topics, and batched reading and writing."""
