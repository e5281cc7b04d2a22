"""The one tokeniser of training and serving: a whole batch at once, with no Python per word.

A word is known by a 64-bit key of its letters, without capitals or accents, every digit read as 0.
Stored models depend on these keys: a change here needs a new folder format.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsvane.model.predictions import Ints, Span

Keys = NDArray[np.uint64]
Codes = NDArray[np.uint8]

# Every character gets a code of one byte. Those from _DIGIT up are letters, which join into words.
_GAP, _SILENT, _BLANK, _DASH = 0, 1, 2, 3
_MARKS = ("-\u2013\u2014\u2212|", ":", "?", "!", ",", ";", "%", "$€£", "+", "&")  # from _DASH up
_DIGIT, _OTHER_SCRIPT = ord("0"), ord("~")
_PLAIN = dict(zip("œæøßłđðþı", "oaoslddti", strict=True))
_LAST = 0xFFFF
_BASE = 0x9E3779B97F4A7C15
_MIX = np.uint64(0xD6E8FEB86659FD93)
_LONGEST = 40  # letters of a word that give n-grams


def _code(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "L":
        plain = unicodedata.normalize("NFKD", character.lower())[0]
        plain = _PLAIN.get(plain, plain)
        return ord(plain) if "a" <= plain <= "z" else _GAP if category == "Lm" else _OTHER_SCRIPT
    if category[0] == "M" or category == "Cf":
        return _SILENT
    if category == "Nd":
        return _DIGIT
    return _BLANK if character.isspace() else _GAP


@cache
def _codes() -> Codes:
    table = np.zeros(_LAST + 1, np.uint8)
    table[:0x2100] = [_code(chr(point)) for point in range(0x2100)]
    table[0x3040:0xD800] = _OTHER_SCRIPT  # Chinese, Japanese, Korean
    for code, characters in enumerate(_MARKS, _DASH):
        table[[ord(character) for character in characters]] = code
    return table


@cache
def _powers() -> Keys:
    return np.full(256, _BASE, np.uint64).cumprod(dtype=np.uint64)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every `range(start, start + length)`, end to end."""
    ends = lengths.cumsum()
    places: Ints = (starts - ends + lengths).repeat(lengths)
    places += np.arange(len(places))
    return places


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of a batch of texts, end to end. Text `i` has words `first[i]` to `first[i + 1]`."""

    joined: str
    keys: Keys
    first: Ints
    starts: Ints  # of each word, in the joined texts
    ends: Ints
    origins: Ints  # of each text, in the joined texts
    letters: Codes  # of all words, end to end
    spelled_at: Ints  # where each word starts in `letters`, and where the last one ends

    def spelling(self, low: int, high: int) -> str:
        """Words `low` to `high`, as they were written."""
        return self.joined[self.starts[low] : self.ends[high - 1]]

    def covered(self, spans: Sequence[Span]) -> tuple[Ints, Ints, Ints]:
        """For each span: its text, the first word that it touches, and the word after the last."""
        text, start, end = np.array(spans, np.int64).reshape(-1, 3).T
        if not ((text >= 0) & (text < len(self.first) - 1)).all():
            raise ValueError("a span names a text that is not in the batch")
        origin = self.origins[text]
        if not ((start >= 0) & (start <= end) & (origin + end < self.origins[text + 1])).all():
            raise ValueError("a span lies outside its text")
        low = self.ends.searchsorted(origin + start, "right")
        return text, low, np.maximum(low, self.starts.searchsorted(origin + end))

    def features(self, words: Ints) -> tuple[Ints, Ints]:
        """Hashes of each word and of its letter 4- and 5-grams, end to end, and how many each has."""
        starts = self.spelled_at[words]
        lengths = np.minimum(self.spelled_at[words + 1] - starts, _LONGEST)
        placed = (lengths + 2).cumsum() - lengths - 2  # with a gap on each side of a word
        spelled = np.zeros(int(lengths.sum()) + 2 * len(words) + 8, np.uint8)
        spelled[ranges(placed + 1, lengths)] = self.letters[ranges(starts, lengths)]
        windows = np.ndarray(len(spelled) - 7, "<u8", spelled, strides=(1,))

        # A word of n letters has n - 1 4-grams and n - 2 5-grams: interleave them, after its key.
        counts = np.maximum(2 * lengths - 2, 1)
        slots = ranges(2 * placed - 1, counts)
        four = slots & 1 == 0
        grams = windows[slots >> 1] & np.where(four, np.uint64(2**32 - 1), np.uint64(2**40 - 1))
        grams += four * np.uint64(1 << 48)
        grams[counts.cumsum() - counts] = self.keys[words]
        grams *= _MIX
        grams ^= grams >> np.uint64(32)
        return ((grams * _MIX) >> np.uint64(33)).astype(np.int64), counts


def tokenise(texts: Sequence[str]) -> Tokens:
    """Split texts into words and the few marks that carry meaning."""
    joined = " ".join(["", *texts, ""])
    codes = _codes().take(np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4"), mode="clip")
    origins = np.ones(len(texts) + 1, np.int64)
    origins[1:] += np.fromiter(map(len, texts), np.int64, len(texts))
    origins = origins.cumsum()

    # Loose accents and soft hyphens do not part a word.
    silent = codes == _SILENT
    kept = np.flatnonzero(~silent) if silent.any() else None
    if kept is not None:
        codes = codes[kept]

    letter = codes >= _DIGIT
    mark = (codes >= _DASH) & ~letter
    mark[1:] &= (codes[1:] != _DASH) | (codes[:-1] == _BLANK)  # a hyphen only parts words
    starts = np.flatnonzero((letter[1:] > letter[:-1]) | mark[1:]) + 1
    ends = np.flatnonzero((letter[:-1] > letter[1:]) | mark[:-1]) + 1
    letters = codes.compress(letter | mark)
    lengths = ends - starts
    spelled_at = np.zeros(len(starts) + 1, np.int64)
    lengths.cumsum(out=spelled_at[1:])

    places = np.arange(len(letters), dtype=np.uint8)  # modulo 256
    places -= spelled_at[:-1].astype(np.uint8).repeat(lengths)
    terms = _powers().take(places)
    terms *= letters
    keys = np.add.reduceat(terms, spelled_at[:-1])
    if kept is not None:
        starts, ends = kept[starts], kept[ends - 1] + 1
    return Tokens(joined, keys, starts.searchsorted(origins), starts, ends, origins, letters, spelled_at)
