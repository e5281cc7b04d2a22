"""Each way of using newsvane, on a small and a large input: `python -m benchmarks.interfaces --help`."""

import argparse
import csv
import os
import random
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import httpx

from benchmarks.pipeline.arena import ONE_THREAD, WORKER, Arena, wait_for
from benchmarks.pipeline.corpus import Corpus
from newsvane import Scorer
from newsvane.records import encode
from newsvane_services.stack.process import free_port
from tests.support import eventually, start_role
from tests.support.commands import NEWSVANE, environment
from tests.support.recount import redis_of


def command(settings, *args):
    """Seconds, and the most memory in MB."""
    started = time.perf_counter()
    # A process in between, since a child's peak memory starts from its parent's.
    measure = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); "
    )
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    done = subprocess.run(
        [NEWSVANE[0], "-I", "-S", "-c", measure, *NEWSVANE, *map(str, args)],
        env=environment(settings),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started, int(done.stdout) / 1024


def timed(call, times=1):
    spans = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        spans.append(time.perf_counter() - started)
    return statistics.median(spans)


def row(name, seconds, rows=1, megabytes=None):
    took = f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"
    rate = f"{rows / seconds:,.0f}" if rows > 1 else ""
    print(f"| {name} | {took} | {rate} | {f'{megabytes:.0f}' if megabytes else ''} |", flush=True)


def show(name, settings, *args, rows=1):
    runs = [command(settings, *args) for _ in range(5 if rows == 1 else 1)]
    row(name, statistics.median(seconds for seconds, _ in runs), rows, runs[0][1])


def without_servers(corpus, folder, count):
    watchlist, files = folder / "watchlist.csv", {}
    with watchlist.open("w", newline="") as file:
        csv.writer(file).writerows([["name"], *([company.name] for company in corpus.companies())])
    headlines = list(corpus.headlines(count))
    for size in (1, count // 10, count):
        files[size] = folder / f"{size}.jsonl"
        files[size].write_bytes(b"".join(encode(headline) + b"\n" for headline in headlines[:size]))
    home = folder / "home"
    show("`score`, one row, no watchlist", home, "score", files[1])
    for size in (1, count // 10):
        show(f"`score`, {size:,} rows", home, "score", files[size], "--watchlist", watchlist, rows=size)
    titles = [headline.title for headline in headlines]
    for _ in range(3):  # In turns, as their ratio is a target.
        show(f"`score`, {count:,} rows", home, "score", files[count], "--watchlist", watchlist, rows=count)
        scorer = Scorer(watchlist)
        row(f"`Scorer.score`, {count:,} texts", timed(partial(scorer.score, titles)), count)
    row("`Scorer.score`, one text", timed(lambda: scorer.score(titles[0]), 200))
    for size in (1, count // 10):
        show(f"`backtest`, {size:,} rows", home, "backtest", files[size], "--watchlist", watchlist, rows=size)
    return files, titles


def training(corpus, folder):
    """From the bundled model, with the defaults, on headlines that have a tone."""
    rows = [{"text": row["text"], "label": row["label"]} for row in corpus.train if "label" in row]
    rows = random.Random(0).sample(rows, min(len(rows), 20_000))
    for size in (200, len(rows)):
        file = folder / f"labelled-{size}.jsonl"
        file.write_bytes(b"".join(encode(row) + b"\n" for row in rows[:size]))
        show(
            f"`train`, {size:,} rows",
            folder / "home",
            "train",
            file,
            "--out",
            file.with_suffix(""),
            rows=size,
        )


def with_servers(arena, files, titles):
    size, port = len(titles) // 10, free_port()
    with arena.running([]) as (settings, _):
        for rows in (1, len(titles)):
            show(f"`publish`, {rows:,} rows", settings, "publish", files[rows], rows=rows)
    with arena.running([WORKER]) as (settings, processes):
        command(settings, "publish", files[size])
        wait_for(settings, size, counts=False)
        time.sleep(2)
        processes[0].kill()
        redis_of(settings).flushall()
        show(f"`rebuild`, {size:,} records", settings, "rebuild", rows=size)
        with start_role(settings, "serve", "--port", port) as server, httpx.Client() as client:
            eventually(lambda: str(port) in server.output)
            for rows in (1, 1000):

                def post(body={"items": [{"title": title} for title in titles[:rows]]}):  # noqa: B006
                    client.post(f"http://127.0.0.1:{port}/api/v1/score", json=body).raise_for_status()

                time.sleep(2)
                row(f"`POST score`, {rows:,} rows", timed(post, 50), rows)


def main():
    parser = argparse.ArgumentParser(description="Times each interface on a small and a large input.")
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    print("| Interface | Time | Rows a second | Most MB |\n|---|--:|--:|--:|")
    with Arena(Corpus(options.data)) as arena:
        with_servers(arena, *without_servers(arena.corpus, arena.folder, options.rows))
        training(arena.corpus, arena.folder)


if __name__ == "__main__":
    main()
