"""Makes the bundled vocabulary and judge. They depend on no sentiment model.

python -m newsvane_training.homonyms DATA /usr/share/dict/american-english
"""

import gc
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from newsvane.watchlist.context import context_of
from newsvane.watchlist.senses import JUDGE_FILE
from newsvane.watchlist.vocabulary import WORDS_FILE, line_of
from newsvane_training.headlines.data import (
    COMPANY_LABELS,
    COMPANY_SETS,
    LABELS_FOLDER,
    Data,
    Row,
    read,
    short_hash,
)
from newsvane_training.homonyms.census import WORD, Census, Labelled, Uses, fold
from newsvane_training.homonyms.learning import Learner
from newsvane_training.homonyms.weighing import weighed

Use = tuple[str, int, int, bool]
_MOST_ALIKE = 6


def gather(data: Data) -> tuple[Census, Uses, list[Use]]:
    """What the tables learn from, and the uses kept apart to weigh them. Neither holds a measuring row."""
    measuring = {row["text"] for row in read(data.folder / "homonyms.jsonl")}

    def spans(rows: list[Row]) -> list[Labelled]:
        kept = (row for row in rows if row["text"] not in measuring)
        return [(row["text"], [(e["start"], e["end"]) for e in row.get("entities", ())]) for row in kept]

    labelled, invented = spans(data.real(*COMPANY_LABELS)), spans(data.invented(*COMPANY_LABELS))
    marked = {row["sha256"]: row for row in read(LABELS_FOLDER / "names.jsonl")}
    known = {text for text, _ in labelled}
    unlabelled, apart = [], []
    for text in (row["text"] for row in data.unlabelled):
        if mark := marked.get(short_hash(text)):
            apart.append((text, mark["start"], mark["end"], mark["is_company"]))
        elif text not in known:
            unlabelled.append(text)
    names = {fold(text[start:end]) for text, start, end, _ in apart}
    apart += _uses_of(names, spans(data.labelled("dev", *COMPANY_SETS)))
    return Census([*known, *unlabelled]), Uses(labelled, unlabelled, invented), apart


def _uses_of(names: set[str], rows: list[Labelled]) -> Iterator[Use]:
    """A few of each name and answer, so that the commonest companies do not decide for all."""
    taken: Counter[tuple[str, bool]] = Counter()
    for text, companies in rows:
        for found in WORD.finditer(text):
            kind = name, whole = fold(found[0]), found.span() in companies
            if name in names and whole == any(start <= found.start() < end for start, end in companies):
                taken[kind] += not found[0].islower()
                if not found[0].islower() and taken[kind] <= _MOST_ALIKE:
                    yield text, *found.span(), whole


def write(learner: Learner, apart: list[Use], dictionary: Path) -> None:
    listed = {fold(word) for word in dictionary.read_text("utf-8").split() if word.islower()}
    words = learner.vocabulary(listed)
    cases = [
        (usage, context_of(text, start, end), is_company)
        for text, start, end, is_company in apart
        if (usage := words.get(fold(text[start:end]))) and not text[start:end].isupper()
    ]
    judge = weighed(learner.judge(), cases)
    WORDS_FILE.write_bytes("".join(line_of(word, usage) for word, usage in words.items()).encode())
    JUDGE_FILE.write_bytes(msgspec.msgpack.encode(judge))
    print(f"{len(words):,} words, and a judge weighed on {len(cases):,} uses.", file=sys.stderr)


if __name__ == "__main__":
    gc.disable()  # Millions of small objects, and no cycles.
    folder, dictionary = map(Path, sys.argv[1:])
    census, uses, apart = gather(Data(folder))
    write(Learner(census, uses), apart, dictionary)
