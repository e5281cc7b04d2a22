"""What surrounds a name in a text, as the keys of the judge's tables. In a key, _ stands for the name."""

import re
from functools import lru_cache
from unicodedata import normalize

from msgspec import Struct

_REACH = 160  # Characters on either side, so that a long text costs no more for each name.
_NONE = [""] * 4
_split = re.compile(r"([^\W_]+)").split
_initials = re.compile(r" ([^\W\d_])[^\W\d_]{3}").findall
_OPENS = re.compile(r"[:!?|•]|\. | - |.[\"'] ?$")
_PLAIN = str.maketrans("’‘“”«»\xa0\u202f–—", '\'\'""""  --')


class Context(Struct, gc=False):
    """`forced`: any word would have a capital here, at the start of a sentence or in Title Case.

    `phrases` are the name with one or two neighbours, `near` adds the neighbours' capitals and
    punctuation to those, and `words` are all the others of the text.
    """

    forced: bool
    after_name: bool
    phrases: tuple[str, ...]
    near: tuple[str, ...]
    words: set[str]


def is_title_case(text: str) -> bool:
    """Whether a capital says nothing in this text: nearly every long word has one, or none has."""
    initials = _initials(text)
    return 4 * sum(map(str.islower, initials)) <= len(initials) > 1 or text.isupper() or text.islower()


def context_of(text: str, start: int, end: int) -> Context:
    lead = normalize("NFC", text[max(0, start - _REACH) : start])
    rest = normalize("NFC", text[end : end + _REACH])
    titled = is_title_case(lead + text[start:end] + rest)
    if titled and (text.isupper() or text.islower()):
        lead, rest = lead.title(), rest.title()
    left, right = _NONE + _split(lead), _split(rest) + _NONE
    before2, gap2, before, gap = left[-4:]
    pause, after, pause2, after2 = right[:4]
    (gap, opens), pause = _punctuation(gap[-3:]), _punctuation(pause[:3])[0]
    shape_before, shape_after = _shape(before), _shape(after)
    if shape_before == "Aa" and (not before2 or _punctuation(gap2[-3:])[1]):
        shape_before = "^"
    style = "T" if titled else "s"
    shapes_left, shapes_right = f"{shape_before}{gap}_", f"_{pause}{shape_after}"
    one_left, one_right = f"{before.lower()}{gap}_", f"_{pause}{after.lower()}"
    far_left, far_right = before2.lower(), after2.lower()
    phrases = (one_left, one_right, f"{far_left} {one_left}", f"{one_right} {far_right}")
    near = (
        *phrases,
        f"{far_left} ~_",
        f"_~ {far_right}",
        f"_~{after[-2:]}{shape_after}",
        f"{style}<{shapes_left}",
        f"{style}>{shapes_right}",
        f"{style}={shapes_left}{shapes_right}",
        f"{style}<{_shape(before2)} {shapes_left}",
        f"{style}>{shapes_right}{pause2[:2]}{_shape(after2)}",
    )
    words = set(" ".join(left[5::2] + right[1::2]).lower().split())
    return Context(titled or opens or not before, shapes_left == "Aa _" and not titled, phrases, near, words)


@lru_cache(maxsize=1024)
def _punctuation(gap: str) -> tuple[str, bool]:
    """In plain marks, and whether a sentence or a quotation opens after it."""
    plain = gap.translate(_PLAIN)
    return plain, _OPENS.search(plain) is not None


def _shape(word: str) -> str:
    if word.islower():
        return "a"
    return "" if not word else "0" if word[0].isdigit() else "A" if word.isupper() else "Aa"
