"""Makes the watchlist's vocabulary of ordinary words from unlabelled headlines.

python -m newsvane_training.ordinary_words FILE...
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable

from newsvane.folding import fold
from newsvane.tables import Columns, read_rows
from newsvane.watchlist.vocabulary import WORDS_FILE

_COLUMNS = Columns({"text": ("title",)}, required=("text",))
# Not the parts of an address, a handle or a hashtag, where names are written in lower case.
_WORD = re.compile(r"(?<![\w@#/.$])[^\W\d_]{2,}(?![\w/@]|\.\w)")
_LEAST_USES = 2
_LEAST_SHARE = 0.02


def ordinary_words(texts: Iterable[str]) -> list[str]:
    """The words that are written in lower case more often than a slip of the shift key explains."""
    spellings: Counter[str] = Counter()
    for text in texts:
        if not text.islower():
            spellings.update(_WORD.findall(text))
    lower: Counter[str] = Counter()
    every: Counter[str] = Counter()
    for spelling, count in spellings.items():
        word = fold(spelling)
        every[word] += count
        lower[word] += count * spelling.islower()
    return sorted(w for w, uses in lower.items() if uses >= max(_LEAST_USES, _LEAST_SHARE * every[w]))


def main() -> None:
    texts = {row.values.get("text", "") for path in sys.argv[1:] for row in read_rows(path, _COLUMNS)}
    words = ordinary_words(texts)
    WORDS_FILE.write_text("\n".join(words) + "\n", "utf-8")
    print(f"{len(words):,} words from {len(texts):,} texts in {WORDS_FILE}", file=sys.stderr)


if __name__ == "__main__":
    main()
