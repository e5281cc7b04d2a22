"""From writing a headline to reading its scored record, alone and under load."""

import asyncio
import gc
import statistics
import time
from contextlib import aclosing
from datetime import UTC, datetime

import numpy as np

from benchmarks.pipeline.arena import WORKER, Arena, in_rounds
from newsvane.kafka.scan import scan
from newsvane.kafka.writer import open_writer
from newsvane.records import Reader, ScoredHeadline

SHARES = (0.1, 0.25, 0.5)
_BROKER_DATES = {"log.message.timestamp.type": "LogAppendTime"}
_INPUT_TIME = slice(12, 24)  # Of a `rev`.


async def _delays(settings, sends, pause):
    """Milliseconds from sender to reader, and between the broker's dates on the input and its scored record.

    Each send is timed from when it was due, so a stall counts against all that it delays.
    """
    due, delays, scored, total = {}, [], [], sum(map(len, sends))

    async def listen():
        topics = [settings.kafka.topic("scored.headlines")]
        async with aclosing(scan(settings, topics, since=datetime.now(UTC), follow=True)) as batches:
            async for records in batches:
                now = time.perf_counter()
                delays.extend(now - due[record.key] for record in records)
                scored.extend((record.timestamp, record.value) for record in records)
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
    read = Reader(ScoredHeadline)
    return 1000 * np.array(delays), [at - int(read(value).rev[_INPUT_TIME], 16) for at, value in scored]


def _round(arena, count, seconds):
    """Full load is the rate at which this worker has just worked off a backlog."""
    with arena.running([WORKER]) as (settings, processes):
        full_rate = 1e6 / arena.work_off(settings, processes, arena.corpus.messages(count, seed=1)).wall
        loads = [("A lone headline", 1, 0.05)]
        loads += [
            (f"{share:.0%} of full load", max(1, int(full_rate * share / 100)), 0.01) for share in SHARES
        ]
        for seed, (name, size, pause) in enumerate(loads, 2):
            messages = arena.corpus.messages(size * int(seconds / pause), seed, days=0.02)
            sends = [messages[at : at + size] for at in range(0, len(messages), size)]
            gc.collect()
            gc.freeze()
            delays = asyncio.run(_delays(settings, sends, pause))
            yield name, (size / pause, *np.percentile(delays, (50, 99), axis=1).T.ravel())


def latency(corpus, count, rounds, seconds=10):
    with Arena(corpus, _BROKER_DATES) as arena:
        runs = in_rounds(rounds, lambda: _round(arena, count, seconds))
    yield "| Load | Headlines a second | Sender to reader, p50 ms | p99 | Topic to topic, p50 ms | p99 |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name, figures in runs.items():
        cells = (
            f"{statistics.median(v):,.1f} ({min(v):,.1f} to {max(v):,.1f})"
            for v in zip(*figures, strict=True)
        )
        yield f"| {name} | {' | '.join(cells)} |"
