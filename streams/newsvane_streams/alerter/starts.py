"""When each destination was added, which is where its deliveries start."""

from datetime import datetime

from newsvane.config.entries import Marker
from newsvane.config.log import write_config
from newsvane_streams.role import Role


async def destination_starts(role: Role, started: datetime) -> dict[str, datetime]:
    """A destination that no role has seen yet was added when this process `started`.

    The alerter asks too, so that an alert raised before any notifier has run is still delivered.
    """
    markers = role.config.current.of(Marker)
    wanted = {d.name: f"destination:{d.name}" for d in role.settings.alerts.all_destinations()}
    if new := [Marker(id=marker, at=started) for marker in wanted.values() if marker not in markers]:
        await write_config(role.settings, role.writer, new)
    return {name: markers[marker].at if marker in markers else started for name, marker in wanted.items()}
