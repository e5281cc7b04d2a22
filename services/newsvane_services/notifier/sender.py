"""Delivers one notice, however long that takes."""

import asyncio
import logging
import random

from newsvane.metrics import DELIVERIES
from newsvane_services.notifier.channel import Channel, DeliveryError
from newsvane_services.notifier.ledger import Ledger
from newsvane_services.notifier.notices import Notice

log = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_ASKED = 0.5, 60, 3600


def backoff(failures: int, asked: float = 0) -> float:
    """Seconds until the next attempt."""
    pause = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2.0 ** min(failures - 1, 20)) * random.uniform(0.8, 1)
    return max(pause, min(asked, _LONGEST_ASKED))


async def deliver(notice: Notice, channel: Channel, ledger: Ledger) -> None:
    name = ledger.health.name
    if notice.type != "alert" or len(notice.alerts) > 1:
        await ledger.sending(notice)  # After a crash it goes again as it is, and is not folded anew.
    while True:
        try:
            await channel.send(notice)
            break
        except DeliveryError as error:
            DELIVERIES.labels(name, "failed").inc()
            if str(error) != ledger.health.error:
                log.warning("Delivery to %s failed, and is tried until it works: %s.", name, error)
            await ledger.failed(str(error))
            await asyncio.sleep(backoff(ledger.health.failures, error.retry_after))
    DELIVERIES.labels(name, "delivered").inc()
    if ledger.health.failures:
        log.info("Delivery to %s works again.", name)
    await ledger.delivered(notice)
