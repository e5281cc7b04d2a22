"""Posts JSON, signed as https://www.standardwebhooks.com specifies."""

import asyncio
import base64
import hmac
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from pydantic import SecretStr

from newsvane import __version__
from newsvane.errors import NewsvaneError
from newsvane.records import encode
from newsvane.settings.alerts import Destination, reveal
from newsvane_services.notifier.channel import DeliveryError
from newsvane_services.notifier.notices import Notice

_MOST_READ = 64 * 1024


class Endpoint:
    """A secret web address. Errors never repeat it, and a redirect is a failure."""

    def __init__(self, address: SecretStr, timeout: float, setting: str) -> None:
        try:
            self._url = httpx.URL(reveal(address))
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise NewsvaneError(f"{setting} must be a web address that starts with https:// or http://.")
        self._timeout = timeout
        self._client = httpx.AsyncClient(timeout=None, headers={"user-agent": f"newsvane/{__version__}"})

    async def call(self, method: str, **request: Any) -> None:
        try:
            # One deadline for it all: the client's own restart with every byte that drips in.
            async with (
                asyncio.timeout(self._timeout),
                self._client.stream(method, self._url, **request) as response,
            ):
                async for _ in response.aiter_raw():  # Reading to the end keeps the connection.
                    if response.num_bytes_downloaded > _MOST_READ:
                        break
        except TimeoutError:
            raise DeliveryError(f"No answer within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
            raise DeliveryError(f"The connection failed ({cause})") from None
        if not response.is_success:
            status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
            raise DeliveryError(f"It answered {status}", _seconds(response.headers.get("retry-after", "")))


class Webhook:
    def __init__(self, destination: Destination, address: SecretStr) -> None:
        self._endpoint = Endpoint(address, destination.timeout, f"The webhook of {destination.name!r}")
        self._key = _key(destination.secret, destination.name) if destination.secret else None

    async def send(self, notice: Notice) -> None:
        content, now = payload(notice), str(int(time.time()))
        headers = {"content-type": "application/json", "webhook-id": notice.id, "webhook-timestamp": now}
        if self._key:
            headers["webhook-signature"] = signature(self._key, notice.id, now, content)
        await self._endpoint.call("POST", content=content, headers=headers)


def payload(notice: Notice) -> bytes:
    lists = {"alerts": notice.alerts, "items": notice.items, "more": notice.more}
    data = notice.alerts[0] if notice.type == "alert" else lists
    return encode({"type": notice.type, "id": notice.id, "timestamp": notice.time, "data": data})


def signature(key: bytes, message_id: str, timestamp: str, content: bytes) -> str:
    signed = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + content, "sha256")
    return "v1," + base64.b64encode(signed).decode()


def _key(secret: SecretStr, name: str) -> bytes:
    encoded = reveal(secret).removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        if key := base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return key
    raise NewsvaneError(
        f"The secret of {name!r} must be whsec_ and then base64. "
        "Make one with: echo whsec_$(openssl rand -base64 32)"
    )


def _seconds(retry_after: str) -> float:
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
