"""Undoes what publishing systems do to text."""

import codecs
import html
import re
from functools import lru_cache
from html.entities import html5

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

# Beyond what the worker accepts, so it sets them aside. The cut keeps a record within Kafka's limit.
_LONGEST_TITLE = 10_000
LONGEST_REVIEW = 100_000

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|img|ins|mark|nobr|q|s|small|span|strong|sub|sup|time|u|wbr"
_BLOCK = "blockquote|br|center|div|figcaption|figure|h[1-6]|hr|iframe|li|ol|p|table|tbody|td|th|tr|ul"
HTML_TAGS = f"{_INLINE}|{_BLOCK}"
# Only HTML's own tags, so that "margin <2%, debt >4bn" and the ticker in "Zorvex <ZVX>" survive.
_TAG = re.compile(
    rf"</?(?:({_BLOCK})|{_INLINE})(?:\s[^<>=]*=[^<>]*|\s*/?)>|<!\[CDATA\[|]]>|<!--[^<>]*-->", re.I
)
# Only with the semicolon: html.unescape alone turns "?id=7&copy=2" into "?id=7©=2".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,32};)")
_MOJIBAKE = re.compile(r"[\xc2-\xf4][^\x00-\x7f]|[ÃÂ] |[\x80-\x9f]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\ufeff\ud800-\udfff]")


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("newsvane.windows", _as_windows)


def decode(body: bytes, content_type: str | None = None) -> str:
    """Feeds declare the wrong encoding, so what is valid UTF-8 is UTF-8, and stray bytes are Latin-1."""
    marked, _ = read_bom(body)
    if marked is None:
        try:
            return body.decode()
        except UnicodeDecodeError:
            declared = (html_body_declared_encoding(body.lstrip()), http_content_type_encoding(content_type))
            marked = next((name for name in declared if name and not name.startswith("utf")), None)
    return body.decode(marked or "utf-8", "newsvane.windows").removeprefix("\ufeff")


def unescape(text: str) -> str:
    """Resolves entities, however many times they were escaped."""
    return _ENTITY.sub(_character, _ENTITY.sub(_character, text)) if "&" in text else text


def _character(match: re.Match[str]) -> str:
    name = match[1]
    return html.unescape("&" + name) if name[0] == "#" else html5.get(name, "&" + name)


def clean(text: str | None, markup: bool = True, limit: int = _LONGEST_TITLE) -> str:
    """One line of plain text, with its own quotes and accents."""
    if not text:
        return ""
    text = unescape(text[:limit])
    if markup and ">" in text:
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    if not text.isascii() and _MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def label(text: str | None) -> str:
    """A name or a keyword. The same few recur, so their cleaning is kept."""
    return _label(text[:400]) if text else ""


_label = lru_cache(maxsize=4096)(clean)


def labels(texts: list[str]) -> tuple[str, ...]:
    """Keywords or genres: each once, and not without end."""
    return tuple(dict.fromkeys(filter(None, map(label, texts[:50]))))
