"""The headline data sets of a data folder, joined to the labels that the project keeps."""

import gzip
import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from newsvane.errors import NewsvaneError

Row = dict[str, Any]
LABELS_FOLDER = Path(__file__).parent.parent / "labels"
COMPANY_SETS = ("company_nl", "company_fr", "company_en")


def read(path: Path) -> list[Row]:
    if not path.is_file():
        raise NewsvaneError(f"The data has no file {path}.")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def entities(row: Row) -> list[Row]:
    """A row's names in reading order."""
    return sorted(row.get("entities", ()), key=lambda entity: entity["start"])


def masked(row: Row, mask: str) -> str:
    """A row's text, with `mask` in place of each name."""
    text: str = row["text"]
    for entity in reversed(entities(row)):
        text = text[: entity["start"]] + mask + text[entity["end"] :]
    return text


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def labelled(self, split: str, *names: str) -> list[Row]:
        sets = (read(self.folder / "headlines" / f"{name}.jsonl") for name in names)
        return [row for rows in sets for row in rows if row["split"] == split]

    @cached_property
    def unlabelled(self) -> list[Row]:
        """Distinct headlines, less those that measure how well names are told from words."""
        rows = {
            row["text"]: row for path in sorted(self.folder.glob("unlabelled/*.gz")) for row in read(path)
        }
        for row in read(self.folder / "homonyms.jsonl"):
            rows.pop(row["text"], None)
        return list(rows.values())

    def added(self) -> list[Row]:
        """The project's own model-labelled rows. Real headlines are kept there by hash alone."""
        real = {
            row["sha256"]: row for path in sorted(LABELS_FOLDER.glob("real_*.jsonl")) for row in read(path)
        }
        found = [row | real[key] for row in self.unlabelled if (key := _short_hash(row["text"])) in real]
        return found + [row for path in sorted(LABELS_FOLDER.glob("invented_*.jsonl")) for row in read(path)]
