"""Alerts for each story, and stories missed: python -m benchmarks.stories DATA [--fit]

DATA holds stories.jsonl and stories_month.jsonl. Each window starts from an empty memory. "As shipped" runs
`newsvane backtest --explain`, whose weights were fitted on these windows. "Cross-validated" fits the weights
on seven eighths of the windows and groups the rest. --fit prints the weights, and tries other thresholds.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.backtests import explain
from newsvane.records import Mention, Probabilities, Verdict
from newsvane.watchlist import Watchlist
from newsvane_streams.alerter.stories.reports import FEATURES, LEAST_ODDS, Links, Reports, choose

FILES = ("stories.jsonl", "stories_month.jsonl")
FOLDS = 8
STRANGER_WEIGHT = 0.25


class Window(NamedTuple):
    """In order of time. The links name the true stories, and their features depend on no grouping.

    A stranger is another company's headline, put in the place of one of these. It must open a story.
    """

    file: str
    mentions: list[Mention]
    truth: list[str]
    shipped: list[str]
    links: list[Links]
    strangers: list[Links]


def read_windows(data):
    rows = defaultdict(list)
    for file in FILES:
        for row in map(json.loads, (data / file).read_text().splitlines()):
            rows[file, row["window"]].append(row)
    with tempfile.TemporaryDirectory() as folder:
        windows = [_window(file, one, Path(folder)) for (file, _), one in rows.items()]
    found, total = sum(len(window.truth) for window in windows), sum(map(len, rows.values()))
    print(f"{len(windows)} windows. The company was found in {found} of {total} headlines.")
    pick, everything = random.Random(0), [mention for window in windows for mention in window.mentions]
    for window in windows:
        reports = Reports()
        for mention, story in zip(window.mentions, window.truth, strict=True):
            name, lang = mention.company.name, mention.lang
            other = pick.choice([m for m in everything if m.lang == lang and m.company.name != name])
            window.links.append(reports.links(mention))
            window.strangers.append(
                reports.links(_mention(other.title, other.company, lang, mention.fetched_at))
            )
            reports.add(mention, story)
    return windows


def _window(file, rows, folder):
    news, companies = folder / "news.jsonl", folder / "watchlist.csv"
    news.write_text("".join(json.dumps(row | {"id": str(at)}) + "\n" for at, row in enumerate(rows)))
    companies.write_text(f"name\n{rows[0]['company']}\n")
    window, watchlist = Window(file, [], [], [], [], []), Watchlist.load(companies)
    for line in explain(news, companies):
        row, match = rows[int(line.id)], watchlist.find_all([line.title])[0]
        company = Verdict("", line.company, match.start, match.end, "neutral", 0, Probabilities(0, 1, 0))
        window.mentions.append(_mention(line.title, company, row["lang"], line.time))
        window.truth.append(str(row["story"]))
        window.shipped.append(line.story)
    return window


def _mention(title, company, lang, time):
    times = {"published_at": time, "fetched_at": time}
    return Mention(id="", rev="", model="", title=title, company=company, lang=lang, **times)


def fit(windows):
    """A softmax over the shortlisted reports and "a new story", whose log-odds are 0."""
    cases = [(links, true) for w in windows for links, true in zip(w.links, w.truth, strict=True)]
    cases += [(links, None) for window in windows for links in window.strangers]
    features = np.concatenate([links.features for links, _ in cases]).astype(float)
    right = np.array([story == true for links, true in cases for story in links.stories])
    case = np.repeat(np.arange(len(cases)), [len(links.stories) for links, _ in cases])
    counts = np.array([1 if true else STRANGER_WEIGHT for _, true in cases])
    new = np.bincount(case, right, len(cases)) == 0

    def loss(weights):
        odds = np.exp(features @ weights)
        total, true = np.bincount(case, odds, len(cases)), np.bincount(case, odds * right, len(cases))
        return counts @ (np.log1p(total) - np.log(true + new)) + 0.05 * weights[:-1] @ weights[:-1]

    return minimize(loss, np.zeros(len(FEATURES)), method="L-BFGS-B").x.astype(np.float32)


def report(name, windows, opened):
    """`opened` tells for each headline whether it opened a group."""
    figures = []
    for file in dict.fromkeys(window.file for window in windows):
        groups = stories = missed = 0
        for window, opens in zip(windows, opened, strict=True):
            if window.file == file:
                groups += sum(opens)
                stories += len(set(window.truth))
                missed += len(set(window.truth) - {s for s, o in zip(window.truth, opens, strict=True) if o})
        figures.append(f"{file}: {groups / stories:.2f} a story, {missed / stories:.1%} of {stories} missed")
    print(f"{name:<18}", "   ".join(figures))


def crowded(windows):
    """All the 48-hour windows at once, as one company's news. Returns it, and what opened a group."""
    start, rows = windows[0].mentions[0].fetched_at, []
    for number, window in enumerate(window for window in windows if window.file == FILES[0]):
        for m, story in zip(window.mentions, window.truth, strict=True):
            time = start + (m.fetched_at - window.mentions[0].fetched_at)
            rows.append((_mention(m.title, m.company, m.lang, time), f"{number} {story}"))
    rows.sort(key=lambda row: row[0].fetched_at)
    reports, opened = Reports(), []
    for number, (mention, _) in enumerate(rows):
        story = reports.story_of(mention)
        opened.append(story is None)
        reports.add(mention, story or str(number))
    return [Window(FILES[0], [], [story for _, story in rows], [], [], [])], [opened]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    windows = read_windows(options.data)
    folds = [fit([w for at, w in enumerate(windows) if at % FOLDS != fold]) for fold in range(FOLDS)]

    def held_out(odds, cases="links"):
        return [
            [not choose(links, folds[at % FOLDS], odds) for links in getattr(window, cases)]
            for at, window in enumerate(windows)
        ]

    report("No grouping", windows, [[True] * len(window.truth) for window in windows])
    report(
        "As shipped", windows, [[s not in w.shipped[:n] for n, s in enumerate(w.shipped)] for w in windows]
    )
    report("Cross-validated", windows, held_out(LEAST_ODDS))
    report("As one company", *crowded(windows))
    joined = 1 - np.concatenate(held_out(LEAST_ODDS, "strangers")).mean()
    print(f"Another company's headline joins a story in {joined:.1%} of cases, cross-validated.")
    if options.fit:
        for odds in np.arange(1.2, 2.3, 0.1):
            report(f"  at odds {odds:.1f}", windows, held_out(odds))
        print({name: round(float(weight), 2) for name, weight in zip(FEATURES, fit(windows), strict=True)})


if __name__ == "__main__":
    main()
