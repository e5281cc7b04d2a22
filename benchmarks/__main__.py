"""The pipeline against its peers: `make bench`, or `python -m benchmarks --help`."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.pipeline.arena import WORKER, Arena
from benchmarks.pipeline.corpus import Corpus
from benchmarks.pipeline.latency import latency
from benchmarks.pipeline.scaling import scaling
from benchmarks.pipeline.scorers import SCORERS
from benchmarks.pipeline.throughput import chart, table, throughput

PARTS = ["throughput", "latency", "scaling"]


def show(lines):
    for line in [*lines, ""]:
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description="The pipeline against its peers, on real Kafka and Redis.")
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--headlines", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--scorers", choices=SCORERS, nargs="+", default=list(SCORERS))
    parser.add_argument(
        "--out", type=Path, default=Path("build/bench"), help="for the peers' models and the chart"
    )
    options = parser.parse_args()
    corpus, parts, count = Corpus(options.data), options.only or PARTS, options.headlines
    folder = options.out.absolute() / ("real" if corpus.real else "generated")
    with Arena(corpus) as arena:
        if "throughput" in parts:
            from benchmarks.pipeline.fitting import prepare

            print("Training the peers' scorers, unless that was done before.", file=sys.stderr)
            accuracy = prepare(corpus, folder, dict.fromkeys(["ours", *options.scorers]))
            costs = throughput(arena, count, options.rounds, options.scorers, folder)
            (folder / "results.json").write_text(json.dumps({"costs": costs, "accuracy": accuracy}))
            show(table(costs, accuracy))
            if corpus.real:
                chart(costs, accuracy, folder / "accuracy-speed.png")
        if "latency" in parts:
            full_rate = 1e6 / arena.race([WORKER], corpus.messages(count)).wall
            show(["| Topic to scored topic | p50 ms | p99 ms |", "|---|--:|--:|", *latency(arena, full_rate)])
        if "scaling" in parts:
            show(scaling(arena, count))


main()
