"""Tries the destinations, or reports on them, for `newsvane notify`."""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from newsvane.errors import NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.alerts import Destination
from newsvane.store.alerts import DeliveryHealth, read_deliveries
from newsvane.store.connection import open_store
from newsvane_services.notifier.channel import DeliveryError, open_channel
from newsvane_services.notifier.notices import Notice


class Tried(Struct):
    name: str
    kind: str
    ok: bool
    error: str | None = None


async def send_tests(settings: Settings, destinations: Sequence[Destination]) -> list[Tried]:
    """One attempt at each. It needs neither Kafka nor Redis."""
    notice = Notice(id=f"test-{secrets.token_hex(8)}", type="test", time=datetime.now(UTC))

    async def attempt(destination: Destination) -> Tried:
        try:
            if destination.kind != "terminal":  # The table of results is proof enough of that one.
                await open_channel(destination, settings.alerts.timezone).send(notice)
        except (DeliveryError, NewsvaneError) as error:
            return Tried(destination.name, destination.kind, False, str(error))
        return Tried(destination.name, destination.kind, True)

    return await asyncio.gather(*map(attempt, destinations))


async def delivery_health(
    settings: Settings, destinations: Sequence[Destination]
) -> list[DeliveryHealth | dict[str, str]]:
    async with open_store(settings) as store:
        known = {health.name: health for health in await read_deliveries(store)}
    unserved = "No notifier has served it within a day"
    return [known.get(d.name) or {"name": d.name, "kind": d.kind, "error": unserved} for d in destinations]
