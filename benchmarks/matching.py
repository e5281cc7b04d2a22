"""The matcher's CPU time as the watchlist grows: `python -m benchmarks.matching --help`."""

import argparse
import gc
import time
from pathlib import Path

from benchmarks.pipeline.corpus import Corpus
from newsvane import Watchlist

_BATCH = 4096


def microseconds(watchlist, titles):
    started = time.process_time()
    for first in range(0, len(titles), _BATCH):
        watchlist.find_all(titles[first : first + _BATCH])
    return (time.process_time() - started) / len(titles) * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--headlines", type=int, default=100_000)
    options = parser.parse_args()
    corpus = Corpus(options.data)
    titles = [headline.title for headline in corpus.headlines(options.headlines)]
    gc.freeze()  # As in a worker.
    gc.set_threshold(100_000)

    # The list grows by names that never occur, so that only its size changes, and not the number of hits.
    companies = corpus.companies(10_500)
    absent = companies[500:]
    print("| Watchlist | µs a headline | Matches a headline | Seconds to build |\n|---|--:|--:|--:|")
    for label, watched in {
        "The 10 most named companies": companies[:10],
        "Those, and 9,990 that are not named": companies[:10] + absent[:9990],
        "The 500 most named": companies[:500],
        "Those, and 9,500 that are not named": companies[:500] + absent[:9500],
    }.items():
        started = time.process_time()
        watchlist = Watchlist(watched)
        built = time.process_time() - started
        matches = len(watchlist.find_all(titles)) / len(titles)
        cost = min(microseconds(watchlist, titles) for _ in range(3))
        print(f"| {label} | {cost:.2f} | {matches:.3f} | {built:.2f} |", flush=True)


if __name__ == "__main__":
    main()
