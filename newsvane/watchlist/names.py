"""The ways in which the news writes a company's name and ticker."""

import re
from collections.abc import Iterator
from enum import IntEnum

from newsvane.folding import fold

_LEGAL = (
    r"n\.? ?v|b\.? ?v|s\.? ?a(?:\.? ?s|\.? ?r\.? ?l)?|s\.?e|s\.?c\.?a|s\.?p\.?a|p\.?l\.?c|l\.?l\.?[cp]"
    r"|l\.?p|a\.?g|u\.?a|a/s|sa/nv|nv/sa|inc|incorporated|corp|corporation|ltd|limited|gmbh"
    r"|kgaa|ab|asa|oyj|bvba|sprl|pty|(?:(?:&|and|et) )?(?:co|cie|company)"
)
_LEGAL_FORM = re.compile(rf"(?:{_LEGAL})\.?", re.I)
_LEGAL_ENDING = re.compile(rf"(?:[ ,]+(?:{_LEGAL})\.?| ?\([^()]*\))$", re.I)
_FRILLS = re.compile(r"^(?:the|koninklijke|groupe) | (?:group|groep|groupe|holdings?)$|\.com$", re.I)
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_AND = re.compile(r" ?& ?| (?:and|en|et) ")
_EXCHANGE = re.compile(r"^\w+: ?|(?<=\w)(?:\.[A-Z]{2}|\.[LON]| [A-Z]{2}(?: EQUITY)?)$")


class Rank(IntEnum):
    """How far a spelling is from what was typed. Of two companies with one spelling, the nearer has it."""

    TYPED = 0
    BARE = 1
    SHORT = 2
    GENITIVE = 3
    TICKER = 4


def is_legal_form(text: str) -> bool:
    return _LEGAL_FORM.fullmatch(text) is not None


def bare_name(name: str) -> str:
    """The name without its legal form, or a remark in brackets."""
    while (shorter := _LEGAL_ENDING.sub("", name)) != name and fold(shorter):
        name = shorter
    return name


def short_name(name: str) -> str:
    """The bare name without "The", "Group" and the like."""
    bare = bare_name(name)
    short = _FRILLS.sub("", bare)
    return short if len(fold(short)) > 1 else bare


def words_of(name: str) -> list[str]:
    """The words of a name, of which "AkzoNobel" has two."""
    return _HUMP.sub(" ", name).split()


def spellings(name: str) -> Iterator[tuple[str, Rank]]:
    """Nearest first, with repeats. Capitals, accents and punctuation are the matcher's concern."""
    bare, short = bare_name(name), short_name(name)
    yield name, Rank.TYPED
    yield name.replace(".", ""), Rank.TYPED
    for written, rank in [(bare, Rank.BARE), (short, Rank.SHORT)][: 1 + (short != bare)]:
        yield written, rank
        yield re.sub(r"[.'’]", "", written), rank
        yield " ".join(words_of(written)), rank
        parts = _AND.split(written)
        if len(parts) == 2 and min(map(len, parts)) > 2:
            yield from ((joint.join(parts), rank) for joint in (" & ", " and ", " en ", " et "))
        elif len(parts) == 1 and len(words := re.split("[ -]", written)) == 2:
            yield "".join(words), Rank.SHORT
    if len(short) > 3 and short[-1].isalpha() and short[-1] not in "sxzSXZ":
        yield short + "s", Rank.GENITIVE  # Dutch has no apostrophe in "Apples topman".


def listings(ticker: str | None) -> list[str]:
    """The entries of a ticker cell: "AMS:INGA; $ing" gives AMS:INGA and ING."""
    return [each.strip().lstrip("$") for each in re.split(r"[;,|]", (ticker or "").upper())]


def symbols(ticker: str | None) -> list[str]:
    """The symbols in a ticker cell, without their exchanges: "AMS:INGA; ING.N" gives INGA and ING."""
    return [symbol for each in listings(ticker) if fold(symbol := _EXCHANGE.sub("", each))]
