"""The public review sets of a data folder, and the model-written reviews that the project keeps."""

import csv
from pathlib import Path
from typing import Any

from newsvane_training.headlines.data import read
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split, spelling, split

SETS = ("polarity_v2", "insurers_fr", "allocine_rated", "allocine_binary", "allocine_series")


def own_table(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / name).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def public_rows(data: Path, name: str) -> list[Labelled]:
    return [
        Labelled(
            row["text"],
            row["label"],
            lang=row["lang"],
            part=row.get("split"),
            fold=str(row["fold"]) if "fold" in row else None,
        )
        for row in read(data / "reviews" / f"{name}.jsonl.gz")
    ]


def public_sets(data: Path) -> dict[str, Split]:
    """Each set with its own test rows, or a seeded fifth. No set trains on a text that another holds out."""
    sets = {name: split(public_rows(data, name), dev=0.1, test=0.2) for name in SETS}
    tested = {spelling(row.text) for parts in sets.values() for row in parts.test}
    held = tested | {spelling(row.text) for parts in sets.values() for row in parts.dev}
    return {
        name: Split(
            [row for row in train if spelling(row.text) not in held],
            [row for row in dev if spelling(row.text) not in tested],
            test,
        )
        for name, (train, dev, test) in sets.items()
    }


def invented(part: str) -> list[Labelled]:
    rows: list[dict[str, Any]] = own_table("invented.tsv")
    return [Labelled(row["text"], row["label"], lang=row["lang"]) for row in rows if row["split"] == part]
