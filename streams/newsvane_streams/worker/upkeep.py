"""What an operator asks of the workers' data: a rescore, or another try for the dead letters."""

import asyncio
from datetime import UTC, datetime

from newsvane.config.entries import Marker
from newsvane.config.log import read_config, write_config
from newsvane.kafka.scan import scan
from newsvane.kafka.writer import Message, open_writer
from newsvane.records import Dead, Reader
from newsvane.settings import Settings
from newsvane.store.connection import open_store
from newsvane.store.roles import read_roles
from newsvane_streams.worker.history import revised_up_to
from newsvane_streams.worker.revision import RESCORE, changes

_REPLAYED = "dead-replay"


async def rescore(settings: Settings) -> bool:
    """Asks the workers to score the history again, and waits for them. False if none is running."""
    async with open_writer(settings) as writer, open_store(settings) as store:
        await write_config(settings, writer, [Marker(id=RESCORE, at=datetime.now(UTC))])
        asked = max(changes(await read_config(settings)).values())
        while await revised_up_to(store) <= asked:
            if not any(live.role == "worker" for live in await read_roles(store)):
                return False
            await asyncio.sleep(0.25)
    return True


async def replay_dead(settings: Settings, everything: bool) -> tuple[int, int]:
    """Sends dead letters back to their topics. Counts those sent, and those left for being cut."""
    last = None if everything else (await read_config(settings)).of(Marker).get(_REPLAYED)
    started, read = datetime.now(UTC), Reader(Dead)
    inputs = settings.kafka.topic("headlines"), settings.kafka.topic("reviews")
    sent = cut = 0
    async with open_writer(settings) as writer:
        async for records in scan(settings, [settings.kafka.topic("dead")], since=last.at if last else None):
            messages: dict[str, list[Message]] = {topic: [] for topic in inputs}
            # One that dies again during this replay belongs to the next.
            for letter in (
                read(r.value) for r in records if r.value and r.timestamp < started.timestamp() * 1000
            ):
                if letter.truncated:
                    cut += 1
                elif letter.topic in messages:
                    messages[letter.topic].append((letter.key, letter.value))
                    sent += 1
            await writer.send(messages)
        await write_config(settings, writer, [Marker(id=_REPLAYED, at=started)])
    return sent, cut
