"""How often the news names each company, and by which short forms it does so unnoticed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from newsvane.config.entries import Company
from newsvane.folding import fold
from newsvane.watchlist.matcher import Watchlist
from newsvane.watchlist.names import short_name, symbols, words_of
from newsvane.watchlist.vocabulary import is_ordinary

_EXAMPLES = 3
_LEAST_ALONE = 0.5
_NEXT_WORD = re.compile(r" ([A-ZÀ-Ý]\w+)")


class Suggestion(Struct):
    """`hits` counts the headlines that this alias would add."""

    alias: str
    hits: int
    example: str


class Coverage(Struct):
    """`doubted` counts the headlines in which the name was taken for something else."""

    id: str
    name: str
    hits: int
    doubted: int
    examples: list[str]
    suggestions: list[Suggestion]


def short_forms(company: Company) -> Iterator[str]:
    """What the news might call it: "ABN" and "Akzo", "Paribas", "GM", or its ticker."""
    words = words_of(short_name(company.name).replace("-", " "))
    if len(words) > 1:
        parts = [*(" ".join(words[:count]) for count in range(1, len(words))), words[-1]]
        for part in parts:
            if _ends_well(part) and not all(map(is_ordinary, fold(part).split())):
                yield part
        yield "".join(word[0] for word in words if word[0].isupper())
    yield from (symbol for symbol in symbols(company.ticker) if not is_ordinary(fold(symbol)))


def _ends_well(part: str) -> bool:
    """Not "Marks &" or "Banque de"."""
    return part.split()[-1][0].isupper()


class Survey:
    """Takes headlines batch by batch, oldest first."""

    def __init__(self, watchlist: Watchlist) -> None:
        self._watchlist = watchlist
        self._companies = watchlist.companies
        self._candidates: dict[str, list[Company]] = defaultdict(list)
        for company in self._companies.values():
            for alias in dict.fromkeys(short_forms(company)):
                if len(alias) > 1:
                    self._candidates[alias].append(company)
        # With the watched names among them, the "ABN" of "ABN Amro" loses to the longer name.
        probes = [Company(id=f"\0{alias}", name=alias) for alias in self._candidates]
        self._probes = Watchlist([*self._companies.values(), *probes])
        self._seen: set[int] = set()
        self._hits: Counter[str] = Counter()
        self._doubted: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)
        self._finds: dict[tuple[str, str], Suggestion] = {}
        self._followers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def __len__(self) -> int:
        return len(self._seen)

    def add(self, titles: Sequence[str]) -> None:
        titles = [title for title in dict.fromkeys(titles) if hash(title) not in self._seen]
        self._seen.update(map(hash, titles))
        named: dict[int, set[str]] = defaultdict(set)
        for row, _, _, company in self._watchlist.find_all(titles):
            named[row].add(company.id)
            self._hits[company.id] += 1
            self._examples[company.id] = [titles[row], *self._examples[company.id]][:_EXAMPLES]
        for row, start, end, company in self._watchlist.find_all(titles, doubt=False):
            self._doubted[company.id] += not (titles[row][start:end].islower() or company.id in named[row])
        for row, start, end, probe in self._probes.find_all(titles):
            alias, title = probe.name, titles[row]
            if (
                probe.id[0] != "\0"
                or not title[start].isupper()
                or (alias.isupper() and title[start:end] != alias)
            ):
                continue
            for company in self._candidates[alias]:
                if company.id not in named.get(row, ()):
                    find = self._finds.setdefault((company.id, alias), Suggestion(alias, 0, title))
                    find.hits, find.example = find.hits + 1, title
                    if follower := _NEXT_WORD.match(title, end):
                        self._followers[company.id, alias][follower[1]] += 1

    def report(self) -> list[Coverage]:
        suggestions: dict[str, list[Suggestion]] = defaultdict(list)
        for (id, alias), find in sorted(self._finds.items(), key=lambda item: -item[1].hits):
            # A form that is mostly followed by one other word begins another name.
            longer = max(self._followers[id, alias].values(), default=0)
            if longer <= _LEAST_ALONE * find.hits:
                suggestions[id].append(find)
        return [
            Coverage(id, company.name, self._hits[id], self._doubted[id], self._examples[id], suggestions[id])
            for id, company in self._companies.items()
        ]
