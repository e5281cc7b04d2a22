"""The pipeline against its peers: `make bench`, or `python -m benchmarks --help`."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.pipeline.arena import Arena
from benchmarks.pipeline.corpus import Corpus
from benchmarks.pipeline.latency import latency
from benchmarks.pipeline.scaling import scaling
from benchmarks.pipeline.scorers import SCORERS
from benchmarks.pipeline.throughput import chart, stage_table, table, throughput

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
    if "throughput" in parts:
        from benchmarks.pipeline.fitting import prepare

        print("Training the peers' scorers, unless that was done before.", file=sys.stderr)
        accuracy = prepare(corpus, folder, dict.fromkeys(["ours", *options.scorers]))
        with Arena(corpus) as arena:
            costs, stages = throughput(arena, count, options.rounds, options.scorers, folder)
        (folder / "results.json").write_text(json.dumps({"costs": costs, "accuracy": accuracy}))
        show(table(costs, accuracy))
        show(stage_table(stages))
        if corpus.real:
            chart(costs, accuracy, folder / "accuracy-speed.png")
    if "latency" in parts:
        show(latency(corpus, count, options.rounds))
    if "scaling" in parts:
        with Arena(corpus) as arena:
            show(scaling(arena, count, options.rounds))


main()
