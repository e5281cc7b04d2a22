"""From writing a headline to reading its scored record, alone and under load."""

import asyncio
import gc
import time
from contextlib import aclosing
from datetime import UTC, datetime

import numpy as np

from benchmarks.pipeline.arena import WORKER
from newsvane.kafka.scan import scan
from newsvane.kafka.writer import open_writer


async def _delays(settings, sends, pause):
    """Each send is timed from when it was due, so a stall counts against all that it delays."""
    due, delays, total = {}, [], sum(map(len, sends))

    async def listen():
        topics = [settings.kafka.topic("scored.headlines")]
        async with aclosing(scan(settings, topics, since=datetime.now(UTC), follow=True)) as batches:
            async for records in batches:
                now = time.perf_counter()
                delays.extend(now - due[record.key] for record in records)
                if len(delays) >= total:
                    return

    async with open_writer(settings) as writer, asyncio.TaskGroup() as group:
        group.create_task(listen())
        await asyncio.sleep(1.5)
        started = time.perf_counter()
        for number, messages in enumerate(sends):
            at = started + number * pause
            await asyncio.sleep(max(0, at - time.perf_counter()))
            due.update(dict.fromkeys([key for key, _ in messages], at))
            group.create_task(writer.send({settings.kafka.topic("headlines"): messages}))
    return 1000 * np.array(delays)


def latency(arena, full_rate, seconds=10):
    """A line for a lone headline, and for shares of the rate at which a backlog is worked off."""
    with arena.running([WORKER]) as (settings, processes):
        arena.work_off(settings, processes, arena.corpus.messages(50_000, seed=1))
        loads = [("A lone headline", 1, 0.05)]
        loads += [
            (f"{full_rate * s:,.0f} a second ({s:.0%} of full load)", int(full_rate * s / 100), 0.01)
            for s in (0.1, 0.5)
        ]
        for seed, (name, size, pause) in enumerate(loads, 2):
            messages = arena.corpus.messages(size * int(seconds / pause), seed, days=0.02)
            gc.collect()
            gc.freeze()
            delays = asyncio.run(
                _delays(settings, [messages[at : at + size] for at in range(0, len(messages), size)], pause)
            )
            yield f"| {name} | {np.percentile(delays, 50):.1f} | {np.percentile(delays, 99):.1f} |"
