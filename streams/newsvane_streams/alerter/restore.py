"""Rebuilds the alerter's memory from the recent end of the decisions topic."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from kafka import TopicPartition
from kafka.admin import OffsetSpec

from newsvane.alerts import Decision
from newsvane.errors import NewsvaneError
from newsvane.kafka.scan import scan
from newsvane.kafka.topics import admin_client
from newsvane.settings import Settings
from newsvane_streams.alerter.baseline import BASELINE_DAYS
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy
from newsvane_streams.alerter.reading import read_all

MAX_RESTORED = 100_000  # For each partition. It bounds the pause after a kill, whatever the history.


async def restore(settings: Settings, partitions: Collection[int], policy: Policy) -> dict[int, Memory]:
    memories = {partition: Memory() for partition in partitions}
    if not partitions:
        return memories
    topic = settings.kafka.topic("decisions")
    ends = await asyncio.to_thread(_decision_ends, settings)
    if not any(ends[partition] for partition in partitions):
        return memories
    offsets = {(topic, partition): ends[partition] - MAX_RESTORED for partition in partitions}
    since = datetime.now(UTC) - timedelta(days=BASELINE_DAYS + 1)
    async for records in scan(settings, [topic], partitions=partitions, since=since, offsets=offsets):
        shares = defaultdict(list)
        for record in records:
            shares[record.partition].append(record)
        for partition, share in shares.items():
            for decision in read_all(Decision, share):
                memories[partition].record(decision, policy)
    return memories


def _decision_ends(settings: Settings) -> dict[int, int]:
    mentions, decisions = settings.kafka.topic("mentions"), settings.kafka.topic("decisions")
    with admin_client(settings, f"describe {decisions}") as admin:
        counts = {t["name"]: len(t["partitions"]) for t in admin.describe_topics([mentions, decisions])}
        if counts[mentions] != counts[decisions]:
            raise NewsvaneError(
                f"{mentions} has {counts[mentions]} partitions and {decisions} has {counts[decisions]}. "
                "The alerter needs the same number in both."
            )
        places = [TopicPartition(decisions, number) for number in range(counts[decisions])]
        ends = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
    return {place.partition: ends[place].offset for place in places}
