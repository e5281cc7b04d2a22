"""What newsvane needs of somebody else's Kafka, and whether it has it."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from kafka.admin import ConfigResource, ConfigResourceType, KafkaAdminClient
from kafka.errors import GroupAuthorizationFailedError, TopicAuthorizationFailedError
from msgspec import Struct

from newsvane.kafka.topics import DAY_MS, LAYOUTS, admin_client, ask_patiently, topic_options
from newsvane.settings import Settings

_SERVER = '--bootstrap-server "$SERVER" "$@"'
_TOPIC_OPERATIONS = ("Read", "Write", "Describe", "DescribeConfigs")
_GROUP_OPERATIONS = ("Read", "Describe")


class Need(Struct, kw_only=True):
    """A topic or a consumer group, and the ACL operations on it. `problems` is null until it is checked."""

    kind: Literal["topic", "group"]
    name: str
    operations: tuple[str, ...]
    partitions: int | None = None
    replication: int | None = None
    configs: dict[str, str] = {}
    problems: list[str] | None = None


def needs_of(settings: Settings) -> list[Need]:
    kafka = settings.kafka
    options = {kafka.topic(topic): topic_options(settings, topic) for topic in LAYOUTS}
    destinations = sorted({"terminal", *(one.name for one in settings.alerts.all_destinations())})
    roles = ["worker", "alerter", *(f"notifier.{name}" for name in destinations)]
    return [
        Need(
            kind="topic",
            name=name,
            operations=_TOPIC_OPERATIONS,
            partitions=option["num_partitions"],
            replication=kafka.replication,
            configs=option["configs"],
        )
        for name, option in options.items()
    ] + [Need(kind="group", name=kafka.group(role), operations=_GROUP_OPERATIONS) for role in roles]


def check(settings: Settings, needs: list[Need]) -> None:
    """Fills in each need's `problems`."""
    topics = [need for need in needs if need.kind == "topic"]
    with admin_client(settings, "describe the topics") as admin:
        found = {topic["name"]: topic for topic in admin.describe_topics([need.name for need in topics])}
        resources = [ConfigResource(ConfigResourceType.TOPIC, need.name) for need in topics]
        configs = admin.describe_configs(resources, config_filter="all")["topic"]
        for need in needs:
            if need.kind == "group":
                need.problems = _group_problems(admin, need)
            else:
                values = {key: config["value"] for key, config in configs[need.name].items()}
                need.problems = list(topic_problems(need, found[need.name], values))


def topic_problems(need: Need, found: Mapping[str, Any], configs: Mapping[str, str]) -> Iterator[str]:
    """More retention or replicas than asked for is fine, and partitions are the owner's choice."""
    if found["error_code"] == TopicAuthorizationFailedError.errno:
        yield f"{', '.join(need.operations)} denied"
        return
    if found["error_code"]:
        yield "missing"
        return
    yield from _denied(need, found)
    partitions = found["partitions"]
    if len(partitions) > 1 and need.configs["cleanup.policy"] == "compact":
        yield f"has {len(partitions)} partitions, and must have 1 to keep its entries in order"
    if (replicas := min(len(p["replica_nodes"]) for p in partitions)) < (need.replication or 1):
        yield f"has a replication of {replicas}, not {need.replication}"
    if not configs:  # They may not be read, which is said above.
        return
    if configs["cleanup.policy"] != (policy := need.configs["cleanup.policy"]):
        yield f"has cleanup.policy={configs['cleanup.policy']}, which loses records; it needs {policy}"
    if wanted := int(need.configs.get("retention.ms", 0)):
        if 0 <= (kept := int(configs["retention.ms"])) < wanted:
            yield f"has a retention of {kept / DAY_MS:.3g} days; it needs retention.ms={wanted}"
        if int(configs.get("retention.bytes", -1)) >= 0:
            yield f"has retention.bytes={configs['retention.bytes']}, which may cut its retention short"
    insync = int(configs.get("min.insync.replicas", 1))
    if insync < int(need.configs.get("min.insync.replicas", 1)):
        yield f"has min.insync.replicas={insync}, not {need.configs['min.insync.replicas']}"


def _group_problems(admin: KafkaAdminClient, need: Need) -> list[str]:
    try:
        return list(_denied(need, ask_patiently(lambda: admin.describe_groups([need.name]))[need.name]))
    except GroupAuthorizationFailedError:
        return [f"{', '.join(need.operations)} denied to this group"]


def _denied(need: Need, found: Mapping[str, Any]) -> Iterator[str]:
    granted = {name.replace("_", "") for name in found.get("authorized_operations") or ()}
    missing = [operation for operation in need.operations if operation.upper() not in granted]
    if granted and missing:  # An old broker does not say what it grants.
        yield f"{', '.join(missing)} denied"


def describe(needs: list[Need]) -> list[str]:
    """The commands for the cluster's owner, as a shell script."""
    lines = [
        "# SERVER=host:9092 PRINCIPAL=User:newsvane sh THIS_FILE [--command-config FILE]",
        "",
        "# Topics",
    ]
    for need in needs:
        if need.kind == "topic":
            replication = f" --replication-factor {need.replication}" if need.replication else ""
            configs = "".join(f" --config {key}={value}" for key, value in need.configs.items())
            lines.append(
                f"kafka-topics.sh {_SERVER} --create --if-not-exists --topic {shlex.quote(need.name)} "
                f"--partitions {need.partitions}{replication}{configs}"
            )
    lines += ["", "# ACLs"]
    for kind, operations in ("topic", _TOPIC_OPERATIONS), ("group", _GROUP_OPERATIONS):
        words = [f"--operation {operation}" for operation in operations]
        words += [f"--{kind} {shlex.quote(need.name)}" for need in needs if need.kind == kind]
        lines.append(f'kafka-acls.sh {_SERVER} --add --allow-principal "$PRINCIPAL" {" ".join(words)}')
    if any(need.problems is None for need in needs):
        lines += ["", "# Not checked against a Kafka."]
    elif not any(need.problems for need in needs):
        lines += ["", "# Checked: all of this is in place."]
    return lines
