"""How to reach Kafka and Redis, and what things are called there."""

import re
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, SecretStr, field_validator, model_validator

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
    topics: dict[Topic, str] = Field(default_factory=dict)
    groups: dict[str, str] = Field(default_factory=dict)
    max_partitions: int = Field(default=24, ge=1)
    replication: int | None = Field(default=None, ge=1)
    min_insync: int | None = Field(default=None, ge=1)
    session_timeout: float = Field(default=8, ge=1)
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: SecretStr | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    username: str | None = None
    password: SecretStr | None = None

    @field_validator("servers", mode="before")
    @classmethod
    def _addresses(cls, servers: object) -> str | None:
        """Takes a list too, and the addresses as a broker's `listeners` spell them."""
        text = ",".join(map(str, servers)) if isinstance(servers, list) else str(servers or "")
        found = (
            re.sub(r"\b(PLAINTEXT|kafka)://", "", text, flags=re.I)
            .replace(",", " ")
            .replace(";", " ")
            .split()
        )
        matches = [re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\])(?::(\d{1,5}))?", address) for address in found]
        if not all(match and int(match[1] or 0) < 2**16 for match in matches):
            raise ValueError("must be HOST:PORT, or several with commas between them")
        return ",".join(found) or None

    @field_validator("prefix")
    @classmethod
    def _prefix(cls, prefix: str) -> str:
        if not re.fullmatch(r"[\w.-]{0,200}", prefix, re.ASCII):
            raise ValueError("may hold only letters, digits, dots, hyphens and underscores")
        return prefix

    @field_validator("topics", "groups", mode="before")
    @classmethod
    def _dotted(cls, names: object) -> object:
        """TOML reads an unquoted scored.headlines as a table within the table."""
        if not isinstance(names, dict):
            return names
        flat = {key: name for key, name in names.items() if not isinstance(name, dict)}
        return flat | {f"{key}.{k}": v for key in names.keys() - flat for k, v in names[key].items()}

    @field_validator("groups")
    @classmethod
    def _roles(cls, groups: dict[str, str]) -> dict[str, str]:
        if unknown := [role for role in groups if not re.fullmatch(r"worker|alerter|notifier\..+", role)]:
            raise ValueError(f"takes worker, alerter and notifier.NAME; not {unknown[0]}")
        return groups

    @field_validator("sasl_mechanism", mode="before")
    @classmethod
    def _upper(cls, mechanism: object) -> object:
        return mechanism.strip().upper().replace("_", "-") if isinstance(mechanism, str) else mechanism

    @model_validator(mode="after")
    def _complete(self) -> Self:
        # Otherwise these would be ignored, and the broker would hang up without a reason.
        if self.username and not self.sasl_mechanism:
            raise ValueError("username needs a sasl_mechanism: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        if self.replication and (self.min_insync or 0) > self.replication:
            raise ValueError("min_insync is more than replication, so no write would be accepted")
        return self

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        # A worker that read its own output would score it for ever.
        if len({self.topic(name) for name in get_args(Topic)}) < len(get_args(Topic)):
            raise ValueError("two topics have the same name")
        return self

    def topic(self, name: Topic) -> str:
        return self.topics.get(name, self.prefix + name)

    def group(self, role: str) -> str:
        return self.groups.get(role, self.prefix + role)


class RedisSettings(Section):
    url: SecretStr | None = None
    namespace: str = Field(default="newsvane", pattern=r"^[\w.-]+$")

    @field_validator("url")
    @classmethod
    def _address(cls, url: SecretStr | None) -> SecretStr | None:
        text = url.get_secret_value().strip() if url else ""
        if text and not re.match(r"(rediss?|unix)://", text):
            raise ValueError("must look like redis://HOST:PORT/0, or rediss://HOST:PORT/0 for TLS")
        return SecretStr(text) if text else None


def without_secrets(url: str) -> str:
    """A Redis URL that may be shown. A password may stand before the host, or in the query."""
    return re.sub(r"^(\w+://)?.*@", r"\1", re.sub(r"[?&]\w*password=.*", "", url)).partition("?")[0]
