"""French reviews put into Dutch or English word by word: bad prose, with a real customer's rating."""

import random
import re
from functools import cache

from newsvane_training.reviews.sets import own_table

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[.,!?]")


@cache
def glossary(lang: str) -> dict[str, list[str]]:
    """Each French word's renderings. An empty one drops the word."""
    return {
        word: [choice.strip("-") for choice in row[lang].split("/")]
        for row in own_table("glossary.tsv")
        for word in row["fr"].split()
    }


def glossed(text: str, lang: str, rng: random.Random) -> str:
    """Words that the glossary lacks are left out, so that the model cannot lean on the French."""
    known = glossary(lang)
    words = (
        rng.choice(known.get(token, [""])) if token.isalpha() else token
        for token in _TOKEN.findall(text.lower())
    )
    return " ".join(filter(None, words))
