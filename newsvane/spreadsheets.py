"""Outside text in a CSV cell stays text."""

import re

# Where the list separator is a semicolon, a spreadsheet also starts a cell after one, whatever the quotes.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]{0,64}[=+\-@＝＋－＠]|[\s"]{65})""")


def inert(text: str) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe before it."""
    plain = text[:1].isalnum() and ";" not in text and text.isprintable()
    return text if plain else _FORMULA.sub(r"\1'", text)
