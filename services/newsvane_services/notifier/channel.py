"""One attempt to send one notice, by whichever means a destination names."""

import sys
from datetime import tzinfo
from typing import Protocol

from newsvane.settings.alerts import Destination
from newsvane_services.notifier import text
from newsvane_services.notifier.notices import Notice


class DeliveryError(Exception):
    """Its message holds no secret. `retry_after` is the pause, in seconds, that the receiver asked for."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Channel(Protocol):
    async def send(self, notice: Notice) -> None:
        """Returns once the receiver has accepted it, or raises `DeliveryError`."""


class Terminal:
    def __init__(self, zone: tzinfo | None) -> None:
        self._zone = zone

    async def send(self, notice: Notice) -> None:
        if notice.type == "alert":
            message = text.alert_line(notice.alerts[0], self._zone)
        else:
            message = f"{text.subject(notice)}\n{text.body(notice, self._zone, sys.maxsize)}"
        sys.stdout.buffer.write(f"{message}\n".encode())
        sys.stdout.buffer.flush()


def open_channel(destination: Destination, zone: tzinfo | None) -> Channel:
    """Raises `NewsvaneError` for an address or a secret that can never work."""
    if destination.webhook:
        from newsvane_services.notifier.webhook import Webhook

        return Webhook(destination, destination.webhook)
    if destination.url:
        from newsvane_services.notifier.services import Service

        return Service(destination, destination.url, zone)
    return Terminal(zone)
