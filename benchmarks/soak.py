"""Memory under a steady load, then CPU when idle: `python -m benchmarks.soak --help`."""

import argparse
import asyncio
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import psutil
from msgspec.structs import replace

from benchmarks.pipeline.arena import Arena, cpu_seconds
from benchmarks.pipeline.corpus import Corpus
from newsvane.kafka.writer import open_writer
from newsvane.records import encode
from newsvane_services.stack.process import free_port
from tests.support.commands import NEWSVANE

ROLES = ["worker", "alerter", "notifier", "serve"]
IDLE_SECONDS = 60


async def feed(settings, headlines, rate, seconds):
    """Every headline is fresh, so the alerter and the notifier have far more to do than in life."""
    started = time.monotonic()
    async with open_writer(settings) as writer:
        for second in range(1, seconds + 1):
            now = datetime.now(UTC)
            fresh = [replace(h, published_at=now, fetched_at=now) for h in islice(headlines, rate)]
            await writer.send(
                {settings.kafka.topic("headlines"): [(h.id.encode(), encode(h)) for h in fresh]}
            )
            await asyncio.sleep(started + second - time.monotonic())


def main():
    parser = argparse.ArgumentParser(
        description="Each role's memory under a steady load, and its CPU when idle."
    )
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--rate", type=int, default=120, help="headlines a second; 120 is 10 million a day")
    options = parser.parse_args()
    corpus = Corpus(options.data)
    headlines = corpus.headlines(options.minutes * 60 * options.rate)
    commands = [[*NEWSVANE, role] for role in ROLES]
    commands[-1] += ["--port", str(free_port())]
    with Arena(corpus) as arena, arena.running(commands) as (settings, processes):
        print(f"| | {' | '.join(ROLES)} | Redis |\n|---|{'--:|' * (len(ROLES) + 1)}")
        processes += [child for child in psutil.Process().children() if child.name().endswith("-server")]
        for part in range(1, 7):
            asyncio.run(feed(settings, headlines, options.rate, options.minutes * 10))
            sizes = [f"{process.memory_info().rss / 2**20:.0f}" for process in processes]
            print(f"| MB after {options.minutes * part / 6:g} minutes | {' | '.join(sizes)} |", flush=True)
        time.sleep(10)
        before = [cpu_seconds([process]) for process in processes]
        time.sleep(IDLE_SECONDS)
        shares = [
            (cpu_seconds([p]) - spent) / IDLE_SECONDS for p, spent in zip(processes, before, strict=True)
        ]
        print(f"| Share of a core when idle | {' | '.join(f'{share:.1%}' for share in shares)} |")


main()
