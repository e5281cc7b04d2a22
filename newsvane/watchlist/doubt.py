"""Whether the words that matched are the company: first by how they are written, then by their context."""

import re

from msgspec.structs import replace

from newsvane.watchlist.context import context_of
from newsvane.watchlist.forms import Form
from newsvane.watchlist.names import Rank
from newsvane.watchlist.senses import bundled_judge

_BREAK = re.compile(r"[,:;!?|()\[\]“”«»\"]|(?<=\w{3})\.\s")
_LISTED = re.compile(r"(?:\(|[A-Z]{3}\w*: ?)$")
_ARTICLE = re.compile(r"(?:(?:The|De|Het|La|Le|Les) |L['’])?")
_ACRONYM = 3
_IN_A_SENTENCE = re.compile(r"(?:^| [a-z]+ |[,:] )$")


def is_written_as(form: Form, text: str, start: int, end: int) -> bool:
    """What folding hides: the capitals of a ticker, and the signs and punctuation inside a name."""
    found = text[start:end]
    if form.tagged:
        return not form.skip or (found.isupper() and _is_listed(text, start))
    if form.rank == Rank.TICKER:  # A word, or three letters, may well stand for something else.
        return found.isupper() and ((len(found) > _ACRONYM and not form.ordinary) or _is_listed(text, start))
    if form.sign and form.sign not in text[start : end + 2]:
        return False
    return form.words == 1 or all(mark[0] in form.written for mark in _BREAK.findall(found))


def is_meant(form: Form, text: str, start: int, end: int) -> bool:
    """Whether a name that is also a word, a person or a place is the company here."""
    found, usage = text[start:end], form.usage
    if form.ordinary and not text.islower():
        name = _ARTICLE.sub("", found, 1) if form.words > 1 else found
        if name.islower() and "." not in name:
            return False
    if usage is None:
        return True
    if len(found) <= _ACRONYM and form.written.isupper() and found.isalpha():
        if found.isupper() and not text.isupper():
            return True
        if not found.isupper():  # BAM is seldom written Bam.
            usage = replace(usage, company=min(usage.company, -1))
    # The most named companies, where the judge would hardly ever say no, are most of its work.
    if usage.famous and not found.islower() and _IN_A_SENTENCE.search(text, max(0, start - 16), start):
        return True
    return bundled_judge().is_company(usage, context_of(text, start, end))


def _is_listed(text: str, start: int) -> bool:
    return _LISTED.search(text[max(0, start - 12) : start]) is not None
