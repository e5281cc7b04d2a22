"""Text without its capitals, accents and punctuation, for comparing what people type."""

import unicodedata

# Letters that Unicode does not take apart.
_PLAIN = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_INVISIBLE = "\u00ad\u200c\u200d\u2060"


def fold_character(character: str) -> str:
    """Plain letters for a letter, nothing for an accent, and a space for what separates words."""
    kind = unicodedata.category(character)
    if kind[0] == "M" or character in _INVISIBLE:
        return ""
    if kind not in ("Lu", "Ll", "Lt", "Lo", "Nd"):
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
    return "".join(filter(str.isalnum, parts))


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = fold_character(chr(code))
        return folded


_TABLE = _Table()


def fold(text: str) -> str:
    """The plain words of a text, with one space between them: "L'Oréal S.A." gives "l oreal s a"."""
    return " ".join(text.translate(_TABLE).split())
