"""Keep what a model knew while it learns more: it also practises its own answers on invented texts.

Without this, twenty corrections that all say "neutral" would teach it that everything is.
"""

from pathlib import Path

from newsvane.model import Model
from newsvane_training.bigru import Example
from newsvane_training.headlines.data import LABELS_FOLDER, entities, read
from newsvane_training.labelled.choosing import kind_of
from newsvane_training.labelled.split import Split, spelling
from newsvane_training.reviews.sets import invented


def rehearsal(folder: Path, knows_companies: bool, parts: Split) -> list[Example]:
    if kind_of(parts.train) == "reviews":
        rows = [{"text": row.text} for row in invented("train")]
    else:
        rows = [row for path in sorted(LABELS_FOLDER.glob("invented_*.jsonl")) for row in read(path)]
    given = {spelling(row.text) for part in parts for row in part}
    rows = [row for row in rows if spelling(row["text"]) not in given]
    texts = [row["text"] for row in rows]
    spans = [
        (i, e["start"], e["end"]) for i, row in enumerate(rows) for e in entities(row) if knows_companies
    ]
    said = Model.load(folder).predict(texts, spans)
    examples = [Example(text, {"tone": tone.tolist()}) for text, tone in zip(texts, said.tone, strict=True)]
    for i, (text, start, end) in enumerate(spans):
        targets = {head: getattr(said, head)[i].tolist() for head in ("company", "risk", "gravity")}
        targets["is_company"] = [1 - said.is_company[i], said.is_company[i]]
        examples.append(Example(texts[text], targets, (start, end)))
    return examples
