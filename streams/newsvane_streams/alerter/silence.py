"""Notices sources that have stopped, so that no news is not mistaken for good news."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta

from newsvane.alerts import Alert
from newsvane.config.entries import Marker
from newsvane.identity import digest
from newsvane.settings.alerts import AlertSettings
from newsvane.store.health import SourceHealth

_LEAST_FAILURES = 5  # A laptop that wakes fails a few polls before its network is back.
_NEVER = datetime.fromtimestamp(0, UTC)
_MOST_NAMED = 20


def silence_alert(
    sources: Iterable[SourceHealth], told: Mapping[str, Marker], settings: AlertSettings
) -> tuple[Alert, list[Marker]] | None:
    """One alert for all the sources newly silent, and the markers that keep it from coming again."""
    silent, markers = [], []
    for source in sorted(sources, key=lambda source: source.url):
        # Until it brings something new, a source is in the same silence.
        marker = Marker(id=f"silence:{digest(source.url)}", at=source.last_new_item or _NEVER)
        if (why := _silent(source, settings)) and told.get(marker.id) != marker:
            silent.append((source, why))
            markers.append(marker)
    if not silent:
        return None
    notes = [f"{source.name}: {why}." for source, why in silent[:_MOST_NAMED]]
    alone = silent[0][0].name if len(silent) == 1 else None
    alert = Alert(
        id=digest(*(f"{marker.id} {marker.at.isoformat()}" for marker in markers)),
        kind="silence",
        title=f"The source {alone} has gone silent" if alone else f"{len(silent)} sources have gone silent",
        source=alone,
        time=max(source.last_poll or _NEVER for source, _ in silent),
        note=" ".join([*notes, "See `newsvane status`."]),
    )
    return alert, markers


def _silent(source: SourceHealth, settings: AlertSettings) -> str | None:
    """Measured to the last poll and not to the clock, since time without polls says nothing of a source."""
    if source.last_poll and source.failures >= _LEAST_FAILURES and settings.failing_hours:
        if source.last_poll - (source.last_success or _NEVER) > timedelta(hours=settings.failing_hours):
            return f"{source.failures} polls failed ({(source.error or 'no answer').rstrip('.')})"
    elif source.last_success and source.last_new_item and settings.silence_hours and not source.sporadic:
        quiet = source.last_success - source.last_new_item
        if quiet > timedelta(hours=settings.silence_hours):
            return f"nothing new since {source.last_new_item:%Y-%m-%d %H:%M} UTC"
    return None
