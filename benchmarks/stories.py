"""Alerts for each story, and stories missed: python benchmarks/stories.py DATA [--fit]

DATA holds stories.jsonl and stories_month.jsonl. Each window starts from an empty memory. "Bundled" runs the
alerter as it ships, whose weights were fitted on these windows. "Cross-validated" fits the weights on seven
eighths of the windows and groups the rest. --fit prints the weights for all of them, and other thresholds.
"""

import argparse
import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from newsvane.records import Headline, Mention
from newsvane.scorer import Scorer, mentions_of
from newsvane.settings.alerts import AlertSettings
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.policy import Policy
from newsvane_streams.alerter.stories.reports import FEATURES, LEAST_ODDS, Links, Reports, choose

FILES = ("stories.jsonl", "stories_month.jsonl")
FOLDS = 8


class Window(NamedTuple):
    """In order of time. The links' stories are the true ones, and their features depend on no grouping."""

    file: str
    mentions: list[Mention]
    truth: list[str]
    links: list[Links]


def read_windows(data: Path) -> list[Window]:
    scorer, rows = Scorer(), defaultdict(list)
    for file in FILES:
        for row in map(json.loads, (data / file).read_text().splitlines()):
            time = datetime.fromisoformat(row["published"])
            rows[file, row["window"]].append(row | {"time": time if time.tzinfo else time.replace(tzinfo=UTC)})
    return [_window(file, sorted(one, key=lambda row: row["time"]), scorer) for (file, _), one in rows.items()]


def _window(file: str, rows: list[dict], scorer: Scorer) -> Window:
    window, reports, name = Window(file, [], [], []), Reports(), rows[0]["company"]
    for number, row in enumerate(rows):
        if found := re.search(f"{re.escape(name)}|{re.escape(name.split()[0])}", row["text"], re.I):
            fields = {"source": row["source"], "lang": row["lang"], "fetched_at": row["time"]}
            headline = Headline(id=str(number), title=row["text"], **fields)
            (mention,) = mentions_of(scorer.headlines([headline], [[found.span()]])[0])
            mention.company.id = mention.company.name = name
            window.mentions.append(mention)
            window.truth.append(str(row["story"]))
            window.links.append(reports.links(mention))
            reports.add(mention, str(row["story"]))
    return window


def fit(windows: list[Window]) -> np.ndarray:
    """A softmax over the shortlisted reports and "a new story", whose log-odds are 0."""
    cases = [(links, true) for w in windows for links, true in zip(w.links, w.truth, strict=True)]
    features = np.concatenate([links.features for links, _ in cases]).astype(float)
    right = np.array([story == true for links, true in cases for story in links.stories])
    case = np.repeat(np.arange(len(cases)), [len(links.stories) for links, _ in cases])
    known = np.bincount(case, right) > 0

    def loss(weights: np.ndarray) -> float:
        odds = np.exp(features @ weights)
        total, true = np.bincount(case, odds), np.bincount(case, odds * right)
        return np.log1p(total).sum() - np.log(true[known]).sum() + 0.05 * weights[:-1] @ weights[:-1]

    return minimize(loss, np.zeros(len(FEATURES)), method="L-BFGS-B").x.astype(np.float32)


def report(name: str, windows: list[Window], opened: list[list[bool]]) -> None:
    """`opened` tells for each headline whether it opened a group."""
    figures = []
    for file in FILES:
        groups = stories = missed = 0
        for window, opens in zip(windows, opened, strict=True):
            if window.file == file:
                groups += sum(opens)
                stories += len(set(window.truth))
                missed += len(set(window.truth) - {s for s, o in zip(window.truth, opens, strict=True) if o})
        figures.append(f"{file}: {groups / stories:.2f} a story, {missed / stories:.1%} of {stories} missed")
    print(f"{name:<18}", "   ".join(figures))


def _bundled(window: Window) -> list[bool]:
    stories = [decision.story for decision in backtest(window.mentions, Policy(AlertSettings()))]
    return [story not in stories[:at] for at, story in enumerate(stories)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    windows = read_windows(options.data)
    folds = [fit([w for at, w in enumerate(windows) if at % FOLDS != fold]) for fold in range(FOLDS)]

    def held_out(odds: float) -> list[list[bool]]:
        return [[not choose(one, folds[at % FOLDS], odds) for one in w.links] for at, w in enumerate(windows)]

    report("No grouping", windows, [[True] * len(window.truth) for window in windows])
    report("Bundled", windows, [_bundled(window) for window in windows])
    report("Cross-validated", windows, held_out(LEAST_ODDS))
    if options.fit:
        for odds in np.arange(1, 2.5, 0.1):
            report(f"  at odds {odds:.1f}", windows, held_out(odds))
        print({name: round(float(weight), 2) for name, weight in zip(FEATURES, fit(windows), strict=True)})


if __name__ == "__main__":
    main()
