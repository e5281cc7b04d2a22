"""How sure the model must be that a name in a text is the company, given how it is written there."""

import re

from newsvane.watchlist.forms import Form
from newsvane.watchlist.names import Rank

CERTAIN = 0.0
_BREAK = re.compile(r"[,:;!?|()\[\]“”«»\"]|(?<=\w{3})\.\s")
_LISTED = re.compile(r"(?:\(|[A-Z]{3}\w*: ?)$")


def needs(form: Form, text: str, start: int, end: int) -> float | None:
    """The least `is_company` at which this is the company, or None if it never is."""
    found = text[start:end]
    if form.tagged:
        return CERTAIN if not form.skip or (found.isupper() and _LISTED.search(text[:start])) else None
    if form.rank == Rank.TICKER:
        return _ticker_needs(found, text, start)
    if form.sign and form.sign not in text[start : end + 1]:
        return None
    if form.words > 1 and any(mark[0] not in form.written for mark in _BREAK.findall(found)):
        return None
    if not form.usage:
        return CERTAIN
    return None if found.islower() else 0.5


def _ticker_needs(found: str, text: str, start: int) -> float | None:
    """A symbol of three letters may well stand for something else, unless it is written as a listing."""
    if not found.isupper():
        return None
    if _LISTED.search(text[max(0, start - 12) : start]):
        return CERTAIN
    return 0.5 if len(found) > 3 else None
