"""Keep what a model knew while it learns more: it also practises its own answers on invented texts.

Without this, twenty corrections that all say "neutral" would teach it that everything is.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from newsvane.model import Model
from newsvane_training.bigru import Example, Network
from newsvane_training.headlines.data import LABELS_FOLDER, entities, read
from newsvane_training.labelled.split import Split, spelling
from newsvane_training.reviews.gloss import glossary
from newsvane_training.reviews.phrases import composed, phrases
from newsvane_training.reviews.sets import invented

Named = tuple[str, list[tuple[int, int]]]  # a text, and where its companies stand
_NAME = re.compile("Norvik|Telmar")


def _headlines(rng: random.Random) -> Iterator[Named]:
    for path in sorted(LABELS_FOLDER.glob("invented_*.jsonl")):
        yield from ((row["text"], [(e["start"], e["end"]) for e in entities(row)]) for row in read(path))
    english = (LABELS_FOLDER / "rehearsal_en.txt").read_text(encoding="utf-8").splitlines()
    # There are few in English, so the start of one also gets the end of another.
    pairs = [(one.split(), other.split()) for one in english for other in rng.sample(english, 4)]
    for text in english + [
        " ".join(one[: rng.randint(2, 5)] + other[-rng.randint(2, 5) :]) for one, other in pairs
    ]:
        yield text, [name.span() for name in _NAME.finditer(text)]


def _reviews(rng: random.Random) -> Iterator[Named]:
    yield from ((row.text, []) for row in invented("train"))
    yield from ((example.text, []) for lang in phrases() for example in composed(lang, 300, rng))
    french = list(glossary("en"))
    yield from ((" ".join(rng.sample(french, rng.randint(5, 40))), []) for _ in range(500))


def rehearsal(folder: Path, network: Network, parts: Split) -> list[Example]:
    """For the network that was loaded from `folder`. The user's own texts are left to their labels."""
    given = {spelling(row.text) for part in parts for row in part}
    made = (_reviews if network.shape.summed else _headlines)(random.Random(0))
    rows = [(text, names) for text, names in made if spelling(text) not in given]
    texts = [text for text, _ in rows]
    spans = [(i, *name) for i, (_, names) in enumerate(rows) for name in names if network.knows_companies]
    said = Model.load(folder).predict(texts, spans)
    examples = [Example(text, {"tone": tone.tolist()}) for text, tone in zip(texts, said.tone, strict=True)]
    for i, (text, start, end) in enumerate(spans):
        targets = {head: getattr(said, head)[i].tolist() for head in ("company", "risk", "gravity")}
        examples.append(Example(texts[text], targets, (start, end)))
    return examples
