"""Gives each row of a file the id that its company already has, through a rename too."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from newsvane.config.entries import Company, Imported
from newsvane.folding import fold
from newsvane.watchlist.file import free_id
from newsvane.watchlist.names import short_name, symbols, words_of

Clues = Callable[[Company], Iterable[str]]
_MISTYPED_FROM = 6


def identified(
    rows: list[Company], imported: Mapping[str, Imported], current: Mapping[str, Company]
) -> list[Company]:
    """The rows, each with an id. One that matches no known company beyond doubt gets a new id."""
    ids = {at: row.id for at, row in enumerate(rows) if row.id}
    steps: list[tuple[Mapping[str, Company], Clues, Clues]] = [
        (imported, _name, _name),
        (current, _name, _name),  # Added or renamed in the dashboard, and now in the file too.
        (imported, _short, _short),
        (current, _short, _short),
        (imported, _tickers, _tickers),
        (imported, _names, _names),
        (imported, _short, _beginnings),
        (imported, _beginnings, _short),
        (imported, _mistyped, _mistyped),
    ]
    for known, old_clues, new_clues in steps:
        taken = set(ids.values())
        owners = defaultdict(set)
        for company in known.values() if len(ids) < len(rows) else ():
            for clue in () if company.id in taken else old_clues(company):
                owners[clue].add(company.id)
        suitors = defaultdict(list)
        for at, row in enumerate(rows) if owners else ():
            if at not in ids and len(found := {id for c in new_clues(row) for id in owners.get(c, ())}) == 1:
                suitors[found.pop()].append(at)
        ids |= {places[0]: id for id, places in suitors.items() if len(places) == 1}
    taken = {*ids.values(), *imported, *current}
    return [replace(row, id=ids.get(at) or free_id(row.name, taken)) for at, row in enumerate(rows)]


def _name(company: Company) -> list[str]:
    return [fold(company.name)]


def _short(company: Company) -> list[str]:
    return [_joined(short_name(company.name))]


def _tickers(company: Company) -> list[str]:
    return symbols(company.ticker)


def _names(company: Company) -> list[str]:
    return [_joined(short_name(name)) for name in (company.name, *company.aliases)]


def _beginnings(company: Company) -> list[str]:
    """ "Ahold Delhaize" was "Ahold", and "TotalEnergies" was "Total"."""
    words = words_of(short_name(company.name).replace("-", " "))
    return [_joined("".join(words[:count])) for count in range(1, len(words))]


def _mistyped(company: Company) -> list[str]:
    """Two names that are one slip apart are the same once each has lost at most one letter."""
    name = _joined(short_name(company.name))
    if len(name) < _MISTYPED_FROM or any(map(str.isdigit, name)):
        return []
    return [name, *(name[:at] + name[at + 1 :] for at in range(1, len(name)))]


def _joined(name: str) -> str:
    return fold(name).replace(" ", "")
