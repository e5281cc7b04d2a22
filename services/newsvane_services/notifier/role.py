"""The notifier: a consumer group for each destination, so that a dead one delays no other."""

from datetime import UTC, datetime

from newsvane.settings import Settings
from newsvane_services.notifier.channel import open_channel
from newsvane_services.notifier.courier import MAX_FOLDED, Courier
from newsvane_services.notifier.heartbeat import keep_beating
from newsvane_services.notifier.webhook import Endpoint
from newsvane_streams.alerter.starts import destination_starts
from newsvane_streams.batches import Source
from newsvane_streams.role import Role, run_role


def run_notifier(settings: Settings) -> None:
    started, alerts, kafka = datetime.now(UTC), settings.alerts, settings.kafka
    channels = [(one, open_channel(one, alerts.timezone)) for one in alerts.all_destinations()]
    heartbeat = Endpoint(alerts.heartbeat, 10, "alerts.heartbeat") if alerts.heartbeat else None

    async def build(role: Role) -> list[Source]:
        starts = await destination_starts(role, started)
        if heartbeat:
            role.spawn(lambda: keep_beating(role, heartbeat))
        return [
            Source(
                kafka.group(f"notifier.{destination.name}"),
                [kafka.topic("alerts")],
                Courier(role, destination, channel, starts[destination.name]),
                since=starts[destination.name],
                max_records=MAX_FOLDED,
            )
            for destination, channel in channels
        ]

    run_role(settings, "notifier", build)
