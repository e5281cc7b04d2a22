"""How rare each word is in the news, and a vector that lies near those of its translations.

It is apart from the model, so that a new model does not regroup stories.
"""

from functools import cache

import numpy as np

from newsvane.errors import FormatError
from newsvane.lexicon import FORMAT, SIZE
from newsvane.model.folder import BUNDLED
from newsvane.model.predictions import Floats

FILE = BUNDLED / "lexicon.npz"
_UNKNOWN, _NUMBER = 7.3, 4.5  # Rarities. A word in one headline of 33 has 0, and each unit is e times rarer.
_SHORTEST_PART, _LONGEST_PART = 4, 24


class Lexicon:
    def __init__(self) -> None:
        with np.load(FILE) as arrays:
            if arrays["format"] != FORMAT:
                raise FormatError(str(FILE), arrays["format"], FORMAT)
            words = arrays["words"].tobytes().decode().split()
            self._rarities, self._vectors = arrays["rarities"], arrays["vectors"]
        self._rows = {word: row for row, word in enumerate(words)}

    def rarity(self, word: str) -> float:
        if word in self._rows:
            return float(self._rarities[self._rows[word]])
        return _NUMBER if word.isdigit() else _UNKNOWN

    def meaning(self, word: str) -> Floats:
        """An unknown word is read as its longest known start, and the rest if that is known: a compound."""
        vector = np.zeros(SIZE, np.float32)
        ends = (len(word), *range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1))
        if end := next((end for end in ends if word[:end] in self._rows), 0):
            vector += self._vectors[self._rows[word[:end]]]
            rests = [rest for rest in (word[end:], word[end + 1 :]) if len(rest) >= _SHORTEST_PART]
            if rest := next((rest for rest in rests if rest in self._rows), None):
                vector += self._vectors[self._rows[rest]]
        return vector


lexicon = cache(Lexicon)
