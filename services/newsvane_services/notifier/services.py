"""Sends through Apprise: mail, Slack, Teams, Telegram, ntfy and the rest."""

import asyncio
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import tzinfo
from urllib.parse import unquote

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType, OverflowMode
from pydantic import SecretStr

from newsvane.errors import NewsvaneError
from newsvane.settings.alerts import Destination, reveal
from newsvane_services.notifier import text
from newsvane_services.notifier.channel import DeliveryError
from newsvane_services.notifier.notices import Notice

# Even in plain text, chat services read these as a call to everyone or to someone, or as a disguised link.
_MARKUP = re.compile(r"((?<![\w/])@(?=\w)|<(?=[!@#]|\w+:)|\](?=\())")
_ZERO_WIDTH = "\u200b"
_LONGEST_SUBJECT = 200
_LONGEST_MAIL = 1_000_000

# Its messages may quote an address. They reach the log only through `_scrubbed`.
logging.getLogger("apprise").propagate = False


class Service:
    def __init__(self, destination: Destination, address: SecretStr, zone: tzinfo | None) -> None:
        url = reveal(address)
        asset = AppriseAsset(app_id="newsvane", app_desc="newsvane", app_url="", async_mode=False)
        service = Apprise.instantiate(url, asset=asset)
        if service is None:
            raise NewsvaneError(
                f"The url of {destination.name!r} is not one that Apprise can use. "
                "For plain JSON, set webhook in its place."
            )
        service.socket_connect_timeout = service.socket_read_timeout = destination.timeout
        self._mail = url.lower().startswith("mailto")
        # A message refused for its length would block all. Escaping takes part of the room.
        service.overflow_mode = OverflowMode.UPSTREAM if self._mail else OverflowMode.TRUNCATE
        self._room = _LONGEST_MAIL if self._mail else int(service.body_maxlen * 0.8)
        self._apprise = Apprise(service, asset=asset)
        self._zone = zone
        self._secrets = sorted(set(re.findall(r"[\w-]{3,}", f"{url} {unquote(url)}")), key=len, reverse=True)
        self._thread = ThreadPoolExecutor(1)  # Its own, so that a service that hangs holds up no other.
        self._timeout = 3 * destination.timeout

    async def send(self, notice: Notice) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._send, notice)

    def _send(self, notice: Notice) -> None:
        body = text.body(notice, self._zone, self._room)
        with self._apprise.notify(
            title=text.subject(notice, headline=self._mail)[:_LONGEST_SUBJECT],
            body=body if self._mail else _MARKUP.sub(rf"\1{_ZERO_WIDTH}", body),
            body_format=NotifyFormat.TEXT,
            notify_type=NotifyType.WARNING if notice.alerts else NotifyType.INFO,
            interpret_escapes=False,
            timeout=self._timeout,
        ) as result:
            if not result:
                first = next((entry.message for entry in result.logs()), "The service did not accept it")
                raise DeliveryError(self._scrubbed(first))

    def _scrubbed(self, message: str) -> str:
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return message[:200].rstrip(".")
