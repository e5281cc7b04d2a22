"""Serves one destination. A batch is committed only once all of it is delivered, alone or folded."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from contextlib import aclosing
from datetime import UTC, datetime, timedelta

from aiokafka import TopicPartition

from newsvane.alerts import Alert
from newsvane.config.entries import Marker
from newsvane.config.log import write_config
from newsvane.identity import digest
from newsvane.kafka.scan import KafkaRecord, scan
from newsvane.settings.alerts import Destination
from newsvane_services.notifier.channel import Channel
from newsvane_services.notifier.digests import MAX_ITEMS, collect, period_start
from newsvane_services.notifier.ledger import Ledger
from newsvane_services.notifier.notices import Item, Notice, folded, singly
from newsvane_services.notifier.sender import deliver
from newsvane_streams.alerter.policy import Policy
from newsvane_streams.alerter.reading import read_all
from newsvane_streams.batches import Batch
from newsvane_streams.role import Role

MAX_FOLDED = 1000
_PEOPLE_PER_MINUTE = 10
_LATE_RUN, _LATE_RUN_SECONDS = 3, 300  # So many late alerts so close together mean that the crawler was away.
_LONGEST_HOLD = 6  # In waits.
_REPORT_SECONDS = 10
_IN_FLIGHT = timedelta(seconds=30)  # Decisions stamped just before a digest's end may still be on their way.


class Courier:
    def __init__(self, role: Role, destination: Destination, channel: Channel, added: datetime) -> None:
        self._role, self._destination, self._channel, self._added = role, destination, channel, added
        self._settings = settings = role.settings.alerts
        default_rate = _PEOPLE_PER_MINUTE if destination.kind == "apprise" else 0
        rate = default_rate if destination.per_minute is None else destination.per_minute
        self._ledger = Ledger(role.store, destination, rate)
        self._terminal = destination.kind == "terminal"
        self._period = destination.digest or ("off" if self._terminal else settings.digest)
        self._away = timedelta(hours=settings.away_hours)
        self._owner = False
        self._unfinished: Notice | None = None
        self._waiting: dict[str, Alert] = {}
        self._next_offset: int | None = None
        self._late_at: deque[float] = deque(maxlen=_LATE_RUN)
        self._digested = added

    async def assigned(self, partitions: set[TopicPartition]) -> None:
        # Of several notifiers, the one with the topic's first partition also sends what is due by the clock.
        self._owner = any(place.partition == 0 for place in partitions)
        self._waiting, self._next_offset = {}, None
        if self._owner:
            self._unfinished = await self._ledger.load()

    async def handle(self, batch: Batch) -> None:
        now, last_seen = datetime.now(UTC), self._ledger.health.seen_at
        if self._unfinished:
            await self._send(self._unfinished)
            self._unfinished = None
        self._next_offset = next((span.end for span in batch.spans if span.partition == 0), None)
        late = self._take(batch.records)
        self._late_at.extend([time.monotonic()] * late)
        woke = self._owner and now - last_seen > self._away
        run = (
            late
            and len(self._late_at) == _LATE_RUN
            and time.monotonic() - self._late_at[0] < _LATE_RUN_SECONDS
        )
        if (woke or run) and not self._terminal:
            await self._catch_up(woke, last_seen if woke else now - timedelta(seconds=_LATE_RUN_SECONDS))
        await self._flush(list(self._waiting.values()))
        if self._owner:
            await self._digest(now)
            if now - self._ledger.health.seen_at > timedelta(seconds=_REPORT_SECONDS) or not batch.records:
                await self._ledger.report()

    def _take(self, records: Iterable[KafkaRecord]) -> int:
        """Queues the alerts that this destination still needs, and counts the late ones among them."""
        late, name = 0, self._destination.name
        for alert in read_all(Alert, records):
            wanted = self._terminal or alert.is_for(name)
            if wanted and alert.id not in self._ledger and alert.id not in self._waiting:
                self._waiting[alert.id] = alert
                late += self._is_late(alert)
        return late

    def _is_late(self, alert: Alert) -> bool:
        return alert.published_at is not None and alert.time - alert.published_at > self._away

    async def _read_ahead(self) -> int:
        """Takes what has reached the topic since. Later batches bring it again, and pass over it."""
        if self._next_offset is None:
            return 0
        late, settings = 0, self._role.settings
        topic = settings.kafka.topic("alerts")
        ahead = scan(
            settings, [topic], partitions=[0], since=self._added, offsets={(topic, 0): self._next_offset}
        )
        async with aclosing(ahead):
            while len(self._waiting) < MAX_FOLDED and (records := await anext(ahead, None)):
                self._next_offset = records[-1].offset + 1
                late += self._take(records)
        return late

    async def _flush(self, alerts: list[Alert]) -> None:
        """Sends these one by one, or, past the rate, everything that waits as one summary."""
        notices = singly(alerts, for_people=self._destination.kind == "apprise")
        if len(notices) > self._ledger.allowance():
            await asyncio.sleep(self._ledger.pause())
            await self._read_ahead()
            alerts = list(self._waiting.values())
            if len(alerts) > 1:
                starts = range(0, len(alerts), MAX_FOLDED)
                notices = [folded("burst", alerts[start : start + MAX_FOLDED]) for start in starts]
        for notice in notices:
            await self._send(notice)

    async def _catch_up(self, woke: bool, since: datetime) -> None:
        """Holds late alerts until the crawler has caught up, then sends them as one. Fresh ones pass."""
        wait, start = self._settings.away_wait_seconds, time.monotonic()
        quiet_at = start + wait * (4 if woke else 1)  # After a sleep, the first polls have yet to happen.
        while True:
            await self._flush([alert for alert in self._waiting.values() if not self._is_late(alert)])
            if time.monotonic() >= min(quiet_at, start + wait * _LONGEST_HOLD):
                break
            await asyncio.sleep(min(1, wait))
            if await self._read_ahead():
                quiet_at = max(quiet_at, time.monotonic() + wait)
        items = await self._collect(since, datetime.now(UTC))
        missed = [item for item in items if item.reason in ("too_old", "capped")][:MAX_ITEMS]
        alerts = list(self._waiting.values())[:MAX_FOLDED]
        if missed or len(alerts) > 1:
            await self._send(folded("away", alerts, missed))
        self._late_at.clear()

    async def _digest(self, now: datetime) -> None:
        if self._period == "off":
            return
        name, marker_id = self._destination.name, f"digest:{self._destination.name}"
        marker = self._role.config.current.of(Marker).get(marker_id)
        start = max(self._digested, marker.at) if marker else self._digested
        end = period_start(self._period, self._settings, now)
        if end <= start:
            return
        items = await self._collect(start - _IN_FLIGHT, end)
        notice = Notice(
            id=digest("digest", name, end.isoformat()),
            type="digest",
            time=end,
            items=items[:MAX_ITEMS],
            more=len(items[MAX_ITEMS:]),
        )
        all_clear = (
            self._settings.all_clear if self._destination.all_clear is None else self._destination.all_clear
        )
        if (items or all_clear) and notice.id not in self._ledger:
            await self._send(notice)
        await write_config(self._role.settings, self._role.writer, [Marker(id=marker_id, at=end)])
        self._digested = end

    async def _collect(self, start: datetime, end: datetime) -> list[Item]:
        """Leaves out what has been muted since."""
        role, name = self._role, self._destination.name
        items = await collect(role.settings, name, self._ledger, max(start, self._added), end)
        policy = Policy(self._settings, role.config.current)
        return [item for item in items if not policy.muted(item.company_id, item.story, end)]

    async def _send(self, notice: Notice) -> None:
        await deliver(notice, self._channel, self._ledger)
        for alert in notice.alerts:
            self._waiting.pop(alert.id, None)
