"""Finds the watched companies in a batch of texts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import BytesAhoCorasick

from newsvane.config.entries import Company
from newsvane.folding import fold
from newsvane.watchlist.doubt import is_meant, is_written_as
from newsvane.watchlist.file import read_companies, with_ids
from newsvane.watchlist.forms import forms_by_pattern
from newsvane.watchlist.haystack import Haystack

_TEXTS_AT_ONCE = 2048  # Their arrays stay in the processor's cache.


class Match(NamedTuple):
    """`start` and `end` count code points of text `row`."""

    row: int
    start: int
    end: int
    company: Company


class Watchlist:
    """Never changes: build another for another list. A plain name may stand for a company."""

    def __init__(self, companies: Iterable[Company | str] = ()) -> None:
        listed = [Company(id="", name=each) if isinstance(each, str) else each for each in companies]
        self.companies = {company.id: company for company in with_ids(listed)}
        table = forms_by_pattern(self.companies.values())
        self._forms = list(table.values())
        self._skips = np.array([forms[0].skip for forms in self._forms], np.intp)
        self._search = BytesAhoCorasick([pattern.encode() for pattern in table]).find_matches_as_indexes
        self._rules = {
            company.id: (_phrases(company.require), _phrases(company.exclude))
            for company in self.companies.values()
            if company.require or company.exclude
        }

    @classmethod
    def load(cls, path: Path | str) -> "Watchlist":
        return cls(read_companies(path))

    def __len__(self) -> int:
        return len(self.companies)

    def find_all(self, texts: Sequence[str], doubt: bool = True) -> list[Match]:
        """One match for each company that a text names, by row and then by start.

        Without `doubt`, a name that is also a word matches wherever it stands.
        """
        if not self._forms:
            return []
        matches: list[Match] = []
        crowded = -1  # Where the matches of the current row begin, once it has several.
        for pattern, row, start, end in self._hits(texts):
            text = texts[row]
            if end > len(text):
                continue
            if crowded >= 0 and matches[crowded].row != row:
                matches[crowded:] = _settle(matches[crowded:])
                crowded = -1
            for form in self._forms[pattern]:
                if form.sure or (
                    is_written_as(form, text, start, end) and (not doubt or is_meant(form, text, start, end))
                ):
                    if crowded < 0 and matches and matches[-1].row == row:
                        crowded = len(matches) - 1
                    matches.append(Match(row, start, end, form.company))
        if crowded >= 0:
            matches[crowded:] = _settle(matches[crowded:])
        return list(self._obeying_rules(matches, texts)) if self._rules else matches

    def _hits(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
        """(pattern, row, start, end), in the order of their ends."""
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            haystack = Haystack(texts[first : first + _TEXTS_AT_ONCE])
            if hits := self._search(haystack.data, overlapping=True):
                patterns, starts, ends = np.fromiter(chain.from_iterable(hits), np.intp).reshape(-1, 3).T
                rows, starts, ends = haystack.locate(starts + self._skips[patterns], ends - 1)
                yield from zip(
                    patterns.tolist(), (rows + first).tolist(), starts.tolist(), ends.tolist(), strict=True
                )

    def _obeying_rules(self, matches: list[Match], texts: Sequence[str]) -> Iterator[Match]:
        for match in matches:
            if match.company.id not in self._rules:
                yield match
                continue
            require, exclude = self._rules[match.company.id]
            words = f" {fold(texts[match.row])} "
            required = not require or any(phrase in words for phrase in require)
            if required and not any(phrase in words for phrase in exclude):
                yield match


def _phrases(words: Iterable[str]) -> list[str]:
    return [f" {fold(phrase)} " for phrase in words]


def _settle(matches: list[Match]) -> list[Match]:
    """Of one text's matches: the longest where they overlap, and then each company's first."""
    taken: set[int] = set()
    best: dict[str, Match] = {}
    by_length = sorted(matches, key=lambda match: (match.start - match.end, match.start))
    for (start, end), sharing in groupby(by_length, attrgetter("start", "end")):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            for match in sharing:
                rival = best.get(match.company.id)
                if rival is None or start < rival.start:
                    best[match.company.id] = match
    return sorted(best.values(), key=attrgetter("start"))
