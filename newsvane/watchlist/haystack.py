"""A batch of texts folded into one run of bytes, with no Python work for each text or character."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from newsvane.folding import fold_character

Positions = NDArray[np.intp]

_UNSEEN, _UNEVEN, _SPACE = 0, 1, ord(" ")
# Each code point's byte, filled in as characters turn up. An uneven one folds to no byte, or to several.
_BYTES = np.zeros(0x110000, np.uint8)


@lru_cache(maxsize=2**16)
def _folded(code: int) -> bytes:
    # The dollar sign stays, so that a cashtag such as $A costs nothing for each "a".
    return b"$" if code == ord("$") else fold_character(chr(code)).encode()


class Haystack:
    """`data` holds the texts' folded words, with one space before, between and after them."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = " ".join(["", *texts, ""])
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        folded = _BYTES.take(codes)
        special = np.flatnonzero(folded <= _UNEVEN)
        self._uneven_end = self._added = special[:0]
        if special.size:
            folded = self._spell_out(codes, folded, special)
        letters = folded != _SPACE
        letters[1:] |= letters[:-1].copy()
        letters[0] = True
        dropped = np.flatnonzero(~letters)
        self._dropped_at = dropped - np.arange(dropped.size)
        self.data = folded[letters].tobytes()
        self._ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)

    def locate(self, before: Positions, after: Positions) -> tuple[Positions, Positions, Positions]:
        """The row, start and end of what lies between two separators of `data`.

        Where that runs on into the next text, the end is past the end of the row's text.
        """
        start, end = self._origin(before + 1), self._origin(after)
        rows = self._ends.searchsorted(start)
        offsets = np.where(rows > 0, self._ends[rows - 1], 0) + 1
        return rows, start - offsets, end - offsets

    def _spell_out(
        self, codes: NDArray[np.uint32], folded: NDArray[np.uint8], special: Positions
    ) -> NDArray[np.uint8]:
        for code in set(codes[special[folded[special] == _UNSEEN]].tolist()):
            _BYTES[code] = piece[0] if len(piece := _folded(code)) == 1 else _UNEVEN
        folded[special] = _BYTES[codes[special]]
        uneven = special[folded[special] == _UNEVEN]
        pieces = list(map(_folded, codes[uneven].tolist()))
        widths = np.fromiter(map(len, pieces), np.intp, len(pieces))
        self._added = np.cumsum(widths - 1)
        self._uneven_end = uneven + self._added + 1
        parts = [b""] * (2 * len(pieces) + 1)
        parts[::2], parts[1::2] = folded.tobytes().split(bytes([_UNEVEN])), pieces
        return np.frombuffer(b"".join(parts), np.uint8)

    def _origin(self, places: Positions) -> Positions:
        """Where in the joined texts these bytes, each the first of its character, came from."""
        places = places + self._dropped_at.searchsorted(places, "right")
        shifts = np.concatenate(([0], self._added))
        return places - shifts[self._uneven_end.searchsorted(places, "right")]
