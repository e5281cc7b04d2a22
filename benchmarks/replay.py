"""A month of real news through the default rules: python -m benchmarks.replay DATA [--read]

The watchlist is the month's 100 most named companies, so it is a noisier one than most.
--read prints every alert, by company.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.backtests import explain
from newsvane.folding import fold

COMPANIES = 100


def most_named(data, titles):
    """By the labelled rows of that month. A name that starts another, as ABN does, is the same company."""
    rows = (json.loads(line) for path in sorted(data.glob("headlines/company_*")) for line in path.open())
    counts = Counter(entity["name"] for row in rows if row["text"] in titles for entity in row["entities"])
    companies = {}
    for name, _ in counts.most_common():
        words = fold(name) + " "
        same = next((key for key in companies if key.startswith(words) or words.startswith(key)), None)
        if same or len(companies) < COMPANIES:
            companies.setdefault(same or words, []).append(name)
    return list(companies.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--read", action="store_true")
    options = parser.parse_args()
    news = options.data / "replay_2019_05.jsonl.gz"
    with gzip.open(news) as lines:
        rows = [json.loads(line) for line in lines]
    companies = most_named(options.data, {row["text"] for row in rows})
    with tempfile.TemporaryDirectory() as folder:
        watchlist = Path(folder) / "watchlist.csv"
        listed = "".join(f"{name},{';'.join(aliases)}\n" for name, *aliases in companies)
        watchlist.write_text("name,aliases\n" + listed)
        started = time.process_time()
        decisions = explain(news, watchlist)
        spent = time.process_time() - started

    alerts = [line for line in decisions if line.decision == "alert"]
    if options.read:
        for line in sorted(alerts, key=lambda line: line.company):
            harm = f"{line.gravity} {line.risk} {line.score:.2f}"
            print(f"{line.company} | {line.time:%d %H}h | {line.reason} | {harm} | {line.title}")
    days = len({row["published"][:10] for row in rows})
    by_day = list(Counter(line.time.date() for line in alerts).values())
    negative = sum(line.label == "negative" for line in decisions)
    digest = {line.story for line in decisions if line.decision == "digest"} - {line.story for line in alerts}
    print(f"{len(rows):,} headlines, {len(companies)} companies, {days} days, {spent:.1f} s of CPU")
    print(f"A day: {len(decisions) / days:.1f} mentions, {negative / days:.1f} negative,", end=" ")
    print(f"{len(alerts) / days:.1f} alerts, {len(digest) / days:.1f} stories in the digest")
    print(f"The busiest day had {np.max(by_day)} alerts.")
    print("Alerts:", dict(Counter(line.reason for line in alerts).most_common()))
    print("Noisiest:", dict(Counter(line.company for line in alerts).most_common(5)))


if __name__ == "__main__":
    main()
