"""How to reach Kafka and Redis, and what things are called there."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from newsvane.settings.section import Section

Topic = Literal[
    "headlines",
    "reviews",
    "scored.headlines",
    "scored.reviews",
    "mentions",
    "decisions",
    "alerts",
    "dead",
    "config",
]


class KafkaSettings(Section):
    servers: str | None = None
    prefix: str = "newsvane."
    topics: dict[Topic, str] = {}
    groups: dict[str, str] = {}
    max_partitions: int = Field(24, ge=1)
    replication: int | None = Field(None, ge=1)
    min_insync: int | None = Field(None, ge=1)
    session_timeout: float = Field(8, ge=1)
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: SecretStr | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    username: str | None = None
    password: SecretStr | None = None

    def topic(self, name: Topic) -> str:
        return self.topics.get(name, self.prefix + name)

    def group(self, role: str) -> str:
        return self.groups.get(role, self.prefix + role)


class RedisSettings(Section):
    url: SecretStr | None = None
    namespace: str = Field("newsvane", pattern=r"^[\w.-]+$")
