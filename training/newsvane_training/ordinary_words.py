"""Makes the watchlist's vocabulary: the words that may be something else than a company.

python -m newsvane_training.ordinary_words DATA /usr/share/dict/american-english
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from newsvane.folding import fold
from newsvane.model import Model
from newsvane.tables import Columns, read_rows
from newsvane.watchlist.clues import is_title_case
from newsvane.watchlist.vocabulary import WORDS_FILE, Usage, line_of

_COLUMNS = Columns({"text": (), "split": ()}, required=("text",))
# Not the parts of an address, a handle or a hashtag, where names are written in lower case.
_WORD = re.compile(r"(?<![\w@#/.$])[^\W\d_]{2,}(?![\w/@]|\.\w)")
_LEAST_USES = 2
_LEAST_SHARE = 0.03
_SAMPLE = 40
_LEAST_SAMPLE = 8
_PERSON_OR_PLACE = 0.35


def texts_in(data: Path) -> Iterator[str]:
    """The unlabelled headlines lack most Dutch and French companies, which the training rows make up for."""
    for path in [*sorted(data.glob("unlabelled/*.gz")), *sorted(data.glob("headlines/company_*"))]:
        for row in read_rows(path, _COLUMNS):
            if row.values.get("split", "train") == "train" and not row.values["text"].islower():
                yield row.values["text"]


def vocabulary(texts: Sequence[str], dictionary: set[str], model: Model) -> dict[str, Usage]:
    """Words of the dictionary, words that the news writes in lower case, and names of people and places."""
    lower: Counter[str] = Counter()
    capital: Counter[str] = Counter()
    samples: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    for text in texts:
        titled = is_title_case(text)
        for found in _WORD.finditer(text):
            word = fold(found[0])
            if found[0].islower():
                lower[word] += 1
                continue
            capital[word] += not titled and found.start() > 0
            if len(samples[word]) < _SAMPLE:
                samples[word].append((text, *found.span()))
    words = {}
    for word in sorted({*lower, *samples, *dictionary}):
        share = (lower[word] + 0.5) / (lower[word] + capital[word] + 1)
        likeness = _likeness(samples[word], model)
        common = word in dictionary or (lower[word] >= _LEAST_USES and share >= _LEAST_SHARE)
        if common or (len(samples[word]) >= _LEAST_SAMPLE and likeness < _PERSON_OR_PLACE):
            words[word] = Usage(share, likeness)
    return words


def _likeness(sample: list[tuple[str, int, int]], model: Model) -> float:
    """The model's mean `is_company`, drawn towards a low one where the word is seldom seen."""
    total = 0.0
    if len(sample) > 2:
        spans = [(row, start, end) for row, (_, start, end) in enumerate(sample)]
        total = float(model.predict([text for text, _, _ in sample], spans).is_company.sum())
        return (total + 0.3) / (len(sample) + 1)
    return 0.3


def main() -> None:
    data, dictionary = map(Path, sys.argv[1:])
    texts = sorted(set(texts_in(data)))
    random.Random(0).shuffle(texts)
    listed = {
        fold(word) for word in dictionary.read_text("utf-8").split() if word.isalpha() and word.islower()
    }
    words = vocabulary(texts, listed, Model.load(None))
    WORDS_FILE.write_text("".join(line_of(word, usage) for word, usage in words.items()), "utf-8")
    print(f"{len(words):,} words from {len(texts):,} headlines in {WORDS_FILE}", file=sys.stderr)


if __name__ == "__main__":
    main()
