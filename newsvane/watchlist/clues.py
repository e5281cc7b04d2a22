"""What the model cannot see of a name that is also a word: the word itself, and the capitals around it."""

import math
import re
from typing import NamedTuple

from newsvane.watchlist.forms import Form

_INITIAL = re.compile(r" ([^\W\d_])[^\W\d_]{3}")
_OPENING = re.compile(r"(?:^\W*|[:.!?|] +\W?|\s[-–—] +\W?|(?:^|\s)[\"'‘“«] ?)$")
_BEFORE = re.compile(r"([^\W\d_]+|\d+)([ -])$")
_AFTER = re.compile(r"([ -])([^\W\d_]+|\d+)")
_POSSESSIVE = re.compile(r"['’][sS]\b")
_COMPANY_WORD = re.compile(
    r" (?:inc|corp|plc|nv|n\.v|sa|s\.a|ag|se|ltd|group|groep|ceo|cfo|stock|shares|q[1-4])\b| \([A-Z]{2,}[:)]",
    re.I,
)
_NEAR = 32


class Clues(NamedTuple):
    """Each is 0 where it says nothing."""

    used_for_company: float
    used_in_lower_case: float
    chosen_capital: float
    other_case: float
    acronym: float
    several_words: float
    name_before: float
    name_after: float
    hyphened_to_name: float
    title_hyphen: float
    possessive_or_company_word: float


def is_title_case(text: str) -> bool:
    """Whether nearly every long word has a capital, which then says nothing about a name."""
    initials = _INITIAL.findall(text)
    return sum(map(str.islower, initials)) * 5 <= len(initials)


def logit(share: float) -> float:
    return math.log(share / (1 - share))


def clues_of(form: Form, text: str, start: int, end: int) -> Clues:
    assert form.usage
    found, lead = text[start:end], text[max(0, start - _NEAR) : start]
    titled = is_title_case(text)
    opening = _OPENING.search(lead) is not None
    acronym = found.isupper() and len(found) > 1 and not text.isupper()
    chosen = acronym or not (titled or opening or found.islower())
    before, after = _BEFORE.search(lead), _AFTER.match(text, end)
    marked = bool(_POSSESSIVE.match(text, end) or _COMPANY_WORD.match(text, end))
    name_before = bool(before and before[1][0].isupper() and not _OPENING.search(lead[: before.start()]))
    name_after = bool(after and not after[2][0].islower() and not marked)
    hyphened = bool((name_after and after and after[1] == "-") or (before and before[2] == "-"))
    return Clues(
        used_for_company=logit(form.usage.company),
        used_in_lower_case=0 if chosen else logit(form.usage.lower) + 3,
        chosen_capital=chosen,
        other_case=found.isupper() != form.written.isupper() and not text.isupper() and not acronym,
        acronym=acronym and form.written.isupper(),
        several_words=form.words > 1,
        name_before=name_before and not titled,
        name_after=name_after and not titled,
        hyphened_to_name=hyphened and not titled,
        title_hyphen=hyphened and titled,
        possessive_or_company_word=marked,
    )
