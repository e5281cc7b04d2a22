"""Settings that share the servers with other tests, and nothing else."""

import uuid
from typing import NamedTuple

from redis import Redis

from newsvane.kafka.topics import admin_client
from newsvane.settings.load import ExactSettings


class Servers(NamedTuple):
    kafka: str
    redis: str


def make_settings(servers, home, **values):
    """`values` are further settings, as newsvane.toml would give them. It creates no topic."""
    name = f"test-{uuid.uuid4().hex[:10]}"
    home.mkdir(parents=True, exist_ok=True)
    kafka = {"servers": servers.kafka, "prefix": f"{name}.", "max_partitions": 2} | values.pop("kafka", {})
    redis = {"url": servers.redis, "namespace": name} | values.pop("redis", {})
    return ExactSettings(home=home, kafka=kafka, redis=redis, **values)


def remove_data(settings):
    with admin_client(settings, "delete a test's topics", timeout=60) as admin:
        if topics := [topic for topic in admin.list_topics() if topic.startswith(settings.kafka.prefix)]:
            admin.delete_topics(topics)
    with Redis.from_url(settings.redis.url.get_secret_value()) as redis:
        if keys := redis.keys(f"{{{settings.redis.namespace}*"):
            redis.unlink(*keys)
