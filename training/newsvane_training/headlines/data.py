"""The headline data sets of a data folder, joined to the labels that the project keeps."""

import gzip
import hashlib
import json
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from newsvane.errors import NewsvaneError

Row = dict[str, Any]
LABELS_FOLDER = Path(__file__).parent.parent / "labels"
COMPANY_SETS = ("company_nl", "company_fr", "company_en")
# Of the project's own labels: those that also teach the judge of homonyms, and all that teach this model.
COMPANY_LABELS = ("real_*", "invented_*")
HEADLINE_LABELS = (*COMPANY_LABELS, "headlines/*")
VARIATIONS = ("variations/*",)  # The teachers do not learn from these.


def read(path: Path) -> list[Row]:
    if not path.is_file():
        raise NewsvaneError(f"The data has no file {path}.")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def entities(row: Row) -> list[Row]:
    """A row's names in reading order."""
    return sorted(row.get("entities", ()), key=lambda entity: entity["start"])


def names_in(rows: Iterable[Row]) -> list[str]:
    """Every name as it is written, repeats too."""
    return [row["text"][e["start"] : e["end"]] for row in rows for e in entities(row)]


def masked(row: Row, mask: str) -> str:
    """A row's text, with `mask` in place of each name."""
    text: str = row["text"]
    for entity in reversed(entities(row)):
        text = text[: entity["start"]] + mask + text[entity["end"] :]
    return text


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _label_files(patterns: Iterable[str], kind: str = "") -> list[Path]:
    paths = (path for pattern in patterns for path in LABELS_FOLDER.glob(pattern))
    return sorted(path for path in paths if path.name.startswith(kind))


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read = cache(read)

    def labelled(self, split: str, *names: str) -> list[Row]:
        sets = (self._read(self.folder / "headlines" / f"{name}.jsonl") for name in names)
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

    @cached_property
    def _by_hash(self) -> dict[str, Row]:
        rows = self.unlabelled + self.labelled("train", "ecosent")  # The latter get a second opinion.
        return {short_hash(row["text"]): row for row in rows}

    def added(self, *patterns: str) -> list[Row]:
        """The project's own model-labelled rows, from these files."""
        return self._joined(_label_files(patterns))

    def real(self, *patterns: str) -> list[Row]:
        """The company sets' training rows, then the real headlines of these files."""
        return self.labelled("train", *COMPANY_SETS) + self._joined(_label_files(patterns, "real_"))

    def invented(self, *patterns: str) -> list[Row]:
        """The invented set's training rows, then the invented headlines of these files."""
        return self.labelled("train", "invented") + self._joined(_label_files(patterns, "invented_"))

    def _joined(self, paths: Iterable[Path]) -> list[Row]:
        """A real headline is kept by hash alone, and is left out if the data folder lacks its text."""
        return [
            row if "text" in row else self._by_hash[row["sha256"]] | row
            for path in paths
            for row in self._read(path)
            if "text" in row or row["sha256"] in self._by_hash
        ]
