"""What the matcher looks for: each spelling of each company, as folded bytes."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from newsvane.config.entries import Company
from newsvane.folding import fold
from newsvane.watchlist.names import Rank, spellings, symbols
from newsvane.watchlist.vocabulary import Usage, is_ordinary, usage_of

_EXCHANGES = ("nyse", "nasdaq", "ams", "epa", "ebr", "lon", "lse", "tsx")
_SIGN = re.compile(r"\+$|(?:(?<=\b\w)|(?<=\b\w\w)) ?&(?= ?\w\w?\b)")


class Form(Struct, gc=False):
    """One spelling of one company.

    `ordinary`: all its words are, so it needs a capital. `usage`: set if its context must decide.
    `sign`: the & or + without which it is another name.
    `tagged`: its pattern holds the $ or the exchange, and `skip` bytes of that are not part of the name.
    `sure`: one word that is this company wherever it stands.
    """

    company: Company
    written: str
    rank: Rank
    ordinary: bool = False
    usage: Usage | None = None
    words: int = 1
    sign: str = ""
    tagged: bool = False
    skip: int = 0
    sure: bool = False


def forms_by_pattern(companies: Iterable[Company]) -> dict[str, list[Form]]:
    """A pattern begins and ends with a separator, so only whole words match it."""
    table: dict[str, list[Form]] = {}
    for company in companies:
        for pattern, form in _forms(company):
            rivals = table.get(pattern)
            if not rivals or form.rank < rivals[0].rank:
                table[pattern] = [form]
            elif form.rank == rivals[0].rank and rivals[-1].company is not company:
                rivals.append(form)
    return table


def _forms(company: Company) -> Iterator[tuple[str, Form]]:
    for name in (company.name, *company.aliases):
        for written, rank in dict(reversed(list(spellings(name)))).items():
            if not (plain := fold(written)):
                continue
            usages = list(map(usage_of, plain.split()))
            if rank == Rank.GENITIVE and (all(usages) or usage_of(plain.split()[-1][:-1])):
                continue
            sign = found[0][-1] if (found := _SIGN.search(written)) else ""
            ordinary = all(usage and usage.ordinary for usage in usages) and not sign
            single = len(usages) == 1 and not sign
            # The user's own rule outranks the judge.
            usage = usages[0] if single and not company.require else None
            sure = single and not (ordinary or usage)
            yield f" {plain} ", Form(company, written, rank, ordinary, usage, len(usages), sign, sure=sure)
            # $ING is that bank, but $SKY and $3M are something else.
            if single and rank <= Rank.BARE and (not usages[0] or (written.isupper() and plain.isalpha())):
                yield f"${plain} ", Form(company, written, Rank.TICKER, tagged=True)
    for symbol in symbols(company.ticker):
        plain = fold(symbol)
        if plain.isdigit():  # $500 is a price.
            continue
        yield f"${plain} ", Form(company, symbol, Rank.TYPED, tagged=True)
        if len(plain) > 2:
            yield f" {plain} ", Form(company, symbol, Rank.TICKER, is_ordinary(plain))
        else:  # Too common to look at each use.
            for exchange in _EXCHANGES:
                form = Form(company, symbol, Rank.TICKER, tagged=True, skip=len(exchange) + 1)
                yield f" {exchange} {plain} ", form
