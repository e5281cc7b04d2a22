"""How well the watchlist tells companies from words: `python -m benchmarks.homonyms --data DATA`."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from newsvane import Scorer, Watchlist
from newsvane.model import Model
from newsvane_training.headlines.data import COMPANY_SETS, Data, entities, read


def found(model, pairs):
    """Whether each (name, text) is scored for a company, with only that name in the watchlist."""
    places = defaultdict(list)
    for at, (name, _) in enumerate(pairs):
        places[name].append(at)
    hits = np.zeros(len(pairs), bool)
    for name, rows in places.items():
        scored = Scorer(Watchlist([name]), model).score(pairs[at][1] for at in rows)
        hits[rows] = [bool(record.companies) for record in scored]
    return hits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data folder")
    parser.add_argument("--split", default="test", help="of the labelled companies")
    parser.add_argument("--errors", action="store_true", help="print what was judged wrongly")
    options = parser.parse_args()
    model = Model.load()

    def show_errors(pairs, wrong):
        for at in np.flatnonzero(wrong) if options.errors else ():
            print("   ", *pairs[at], sep=" | ")

    rows = read(options.data / "homonyms.jsonl")
    pairs, truth = [(row["name"], row["text"]) for row in rows], np.array([row["is_company"] for row in rows])
    print(f"{len(rows)} headlines with one of {len(dict(pairs))} homonyms")
    for method, hits in {
        "case-sensitive search": np.array([name in text for name, text in pairs]),
        "newsvane": found(model, pairs),
    }.items():
        print(f"  {method}: precision {truth[hits].mean():.3f}, recall {hits[truth].mean():.3f}")
    show_errors(pairs, hits != truth)

    for name in COMPANY_SETS:
        rows = Data(options.data).labelled(options.split, name)
        pairs = [(entity["name"], row["text"]) for row in rows for entity in entities(row)]
        hits = found(model, pairs)
        print(f"{name}, {options.split}: recall {hits.mean():.3f} of {len(pairs):,} labelled companies")
        show_errors(pairs, ~hits)


if __name__ == "__main__":
    main()
