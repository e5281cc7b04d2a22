"""The watchlist as a table that people keep in a spreadsheet."""

import html
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from newsvane.config.entries import Company
from newsvane.errors import NewsvaneError
from newsvane.folding import fold
from newsvane.tables import Columns, name_of, read_rows
from newsvane.tables.cells import is_nothing, list_of, text_of
from newsvane.watchlist.names import is_legal_form

if TYPE_CHECKING:
    from newsvane.settings import Settings

MAX_COMPANIES = 100_000
MAX_NAME = 200
MAX_ITEMS = 100
LISTS = ("aliases", "require", "exclude")

_COLUMNS = Columns(
    {
        "name": (
            *("company name", "bedrijfsnaam", "nom de l'entreprise", "nom de la société", "raison sociale"),
            *("company", "bedrijf", "onderneming", "entreprise", "société", "naam", "nom"),
            *("companies", "bedrijven", "entreprises", "sociétés", "names", "namen", "noms"),
            *("organisation", "organization", "organisatie", "issuer"),
        ),
        "id": ("company id",),
        "aliases": (
            "alias",
            "aliassen",
            "other names",
            "andere namen",
            "autres noms",
            "also known as",
            "aka",
        ),
        "ticker": ("tickers", "ticker symbol", "symbol", "symbool", "symbole", "mnémo", "mnémonique"),
        "require": ("requires", "required", "vereist", "vereis", "requis", "exiger"),
        "exclude": ("excludes", "excluded", "uitsluiten", "uitgesloten", "exclure", "exclus"),
        "group": ("groep", "groupe", "sector", "secteur", "industry", "branche"),
    },
    required=("name",),
    repeated=LISTS,
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_WHOLE_NUMBER = re.compile(r"(?<=\d)[.,]0+$")
_NOISE = re.compile(r"</?[a-z]{1,6}>|\*\*|\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u200b\ufeff]")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/[AB]")


def company_id(name: str) -> str:
    """The id that a company of this name gets when it is first added."""
    return fold(name).replace(" ", "-")


def watchlist_path(settings: "Settings") -> Path:
    """The file that the settings name, or else the home folder's, which need not exist."""
    from newsvane.settings.load import watchlist_in

    return settings.watchlist or watchlist_in(settings.home) or settings.home / "watchlist.csv"


def read_companies(path: Path | str) -> list[Company]:
    """The file's companies. One whose row gives no id has an empty one."""
    companies: dict[str, Company] = {}
    for row in read_rows(path, _COLUMNS):
        try:
            if str(row.values.get("name", "")).startswith("# "):
                continue
            company = _company(row.values)
            key = f"id {company.id}" if company.id else company_id(company.name)
            companies[key] = _merged(companies[key], company) if key in companies else company
            if problem := company_problem(companies[key]):
                raise ValueError(problem)
        except ValueError as error:
            raise NewsvaneError(f"{name_of(path)}: row {row.number} {error}.") from None
        if len(companies) > MAX_COMPANIES:
            raise NewsvaneError(f"{name_of(path)}: a watchlist may hold {MAX_COMPANIES:,} companies.")
    return list(companies.values())


def company_problem(company: Company) -> str | None:
    """Why this company cannot be watched, as the end of a sentence about it."""
    if not company.name:
        return "has no name"
    if _SPREADSHEET_ERROR.fullmatch(company.name):
        return f"has the spreadsheet error {company.name} for a name"
    for field in LISTS:
        if len(getattr(company, field)) > MAX_ITEMS:
            return f"has more than {MAX_ITEMS} items under {field}"
    words = (company.name, *company.aliases, *company.require, *company.exclude)
    for text in (*words, company.id, company.ticker or "", company.group or ""):
        if len(text) > MAX_NAME:
            return f"has a text of more than {MAX_NAME} characters: {text[:30]!r}…"
    return next((f"has {text!r}, which holds no letter or digit" for text in words if not fold(text)), None)


def free_id(name: str, taken: set[str]) -> str:
    """An id for this name that is not in `taken`, to which it is added."""
    candidate = base = company_id(name)
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{base}-{number}"
    taken.add(candidate)
    return candidate


def with_ids(companies: list[Company]) -> list[Company]:
    taken = {company.id for company in companies}
    return [each if each.id else replace(each, id=free_id(each.name, taken)) for each in companies]


def _company(values: dict[str, Any]) -> Company:
    values = {field: _unescaped(cell) for field, cell in values.items()}
    ticker, group, given_id = (
        "" if is_nothing(cell := values.get(field, "")) else tidy(cell) for field in ("ticker", "group", "id")
    )
    aliases, require, exclude = (_items(values.get(field, "")) for field in LISTS)
    return Company(
        id=whole if (whole := _WHOLE_NUMBER.sub("", given_id)).isdigit() else given_id,
        name=tidy(values.get("name", "")),
        aliases=aliases,
        ticker=ticker or None,
        require=require,
        exclude=exclude,
        group=group or None,
    )


def _unescaped(cell: object) -> object:
    """A list copied from a page's source has AT&amp;T."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell) if isinstance(cell, str) else cell


def tidy(cell: object) -> str:
    return " ".join(_NOISE.sub(" ", unicodedata.normalize("NFC", text_of(cell))).split())


def _items(cell: object) -> tuple[str, ...]:
    items: list[str] = []
    for item in filter(None, map(tidy, list_of(cell))):
        if items and is_legal_form(item) and not item.isupper():  # The comma of "Apple, Inc." made two.
            items[-1] += f", {item}"
        else:
            items.append(item)
    return _distinct(items)


def _merged(first: Company, second: Company) -> Company:
    """A company that is listed twice is one company, unless the rows disagree on who it is."""
    if company_id(first.name) != company_id(second.name):
        raise ValueError(f"gives {second.name!r} the id {first.id!r}, which {first.name!r} has already")
    tickers = _distinct(filter(None, (first.ticker, second.ticker)))
    lists = {field: _distinct(getattr(first, field) + getattr(second, field)) for field in LISTS}
    return replace(first, ticker="; ".join(tickers) or None, group=first.group or second.group, **lists)


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
