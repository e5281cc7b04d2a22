"""A network's rows: each text as it is, then again for each span, with that span masked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from newsvane.model.predictions import Ints, Span
from newsvane.model.tokens import Tokens, ranges

PAD, MASK = 0, 1  # word ids that stand for no word


@dataclass(frozen=True, slots=True)
class Rows:
    places: Ints  # of every row's words in the batch, end to end; a mask is one past its last word
    lengths: Ints
    first: Ints  # where each row starts in `places`
    read_at: Ints  # the step of the row's mask, or 0

    @classmethod
    def of(cls, tokens: Tokens, spans: Sequence[Span]) -> "Rows":
        places, lengths = np.arange(len(tokens.keys)), np.diff(tokens.first)
        read_at = np.zeros_like(lengths)
        if len(spans):
            places, lengths, read_at = (
                np.concatenate(pair)
                for pair in zip((places, lengths, read_at), _masked(tokens, spans), strict=True)
            )
        return cls(places, lengths, lengths.cumsum() - lengths, read_at)

    def words(self, ids: Ints) -> Ints:
        """Every row's word ids, end to end, given the id of each word of the batch. PAD comes last."""
        return np.append(np.append(ids, MASK).take(self.places), PAD)

    def grid(self, words: Ints, chosen: Ints) -> Ints:
        """The chosen rows' `words`, as [step, row]."""
        lengths = self.lengths[chosen]
        steps = np.arange(max(int(lengths.max()), 1))[:, None]
        return words.take(np.where(steps < lengths, steps + self.first[chosen], -1))


def _masked(tokens: Tokens, spans: Sequence[Span]) -> tuple[Ints, Ints, Ints]:
    """Each span's row: the words before it, one mask, the words after it."""
    text, low, high = tokens.covered(spans)
    mask, start, end = len(tokens.keys), tokens.first[text], tokens.first[text + 1]
    starts = np.array([start, np.full_like(start, mask), high]).T.ravel()
    sizes = np.array([low - start, np.ones_like(start), end - high])
    places, lengths, read_at = ranges(starts, sizes.T.ravel()), sizes.sum(0), low - start

    # A name that comes again is masked again, or the label would depend on it. That is rare.
    keys = np.append(tokens.keys, np.uint64(0))
    again = np.flatnonzero((keys.take(places) == keys.take(low).repeat(lengths)) & (places != mask))
    if not len(again):
        return places, lengths, read_at
    for at, row in zip(again.tolist(), lengths.cumsum().searchsorted(again, "right"), strict=True):
        word, size = places[at], high[row] - low[row]
        before = word < low[row]
        if (
            size > 0
            and 0 <= word <= (low[row] if before else end[row]) - size
            and tokens.spelling(word, word + size) == tokens.spelling(low[row], high[row])
        ):
            places[at], places[at + 1 : at + size] = mask, -1
            lengths[row] -= size - 1
            read_at[row] -= before * (size - 1)
    return places[places >= 0], lengths, read_at


def groups(lengths: Ints, most_rows: int, most_words: int, step_cost: int) -> Iterator[Ints]:
    """Rows of like length. A group takes in longer rows while padding costs less than a new run.

    `step_cost` is the fixed cost of a step of a run, counted in rows.
    """
    order = lengths.argsort(kind="stable")
    ordered = np.maximum(lengths[order], 1)
    start = 0
    while start < len(order):
        longest = ordered[start : start + most_rows]
        words = longest * np.arange(1, len(longest) + 1)
        fits = (words - longest.cumsum() <= step_cost * longest) & (words <= most_words)
        size = len(fits) if fits.all() else max(int(fits.argmin()), 1)
        yield order[start : start + size]
        start += size
