"""Choose what the teachers label: headlines like company news, and recombined labelled ones."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import FeatureHasher

from newsvane_training.headlines.data import (
    COMPANY_LABELS,
    COMPANY_SETS,
    HEADLINE_LABELS,
    Data,
    Row,
    entities,
    masked,
    names_in,
)
from newsvane_training.headlines.linear import Linear, features

_WORD = re.compile(r"[^\W_][\w&+]*")
_NAME = "\0"
# For each language, real headlines and recombined ones.
_COUNTS = {"nl": (70_000, 150_000), "fr": (58_000, 82_000), "en": (44_000, 82_000)}
_MARKETS, _ECONOMY = 90_000, 36_000


def choose(data: Data) -> list[Row]:
    """Headlines for the teachers to label, with their names marked."""
    rng, added = random.Random(0), data.added(*HEADLINE_LABELS)
    companies = data.labelled("train", *COMPANY_SETS)
    known = {row["text"] for row in companies + added}
    names = Names(
        data.labelled("train", *COMPANY_SETS, "invented") + data.added(*COMPANY_LABELS),
        [row["text"] for row in companies + data.unlabelled],
    )
    economy, markets = data.labelled("train", "ecosent"), data.labelled("train", "sentfin")
    chosen = []
    for language, (real, joined) in _COUNTS.items():
        like = [r for r in companies + economy if r["lang"] == language and r.get("entities", True)]
        free = [r for r in data.unlabelled if r["lang"] == language and r["text"] not in known]
        marked = names.mark(most_alike([r for r in free if len(r["text"]) < 120], like, real, rng))
        own = [r for r in companies * 2 + added if r["lang"] == language and r["entities"]]
        chosen += marked + recombined(own, marked[: len(like)], joined, rng)
    chosen += recombined(markets + data.added("*/invented_markets_*"), [], _MARKETS, rng)
    chosen += recombined(economy * 2 + data.added("headlines/invented_economy_*"), [], _ECONOMY, rng)
    return rng.sample(chosen, len(chosen))


def _neighbours(text: str, name: Row) -> list[str]:
    before = ["^", "^", *_WORD.findall(text[: name["start"]].lower())][-2:]
    after = [*_WORD.findall(text[name["end"] :].lower()), "$", "$"][:2]
    marks = text[: name["start"]].rstrip()[-1:], text[name["end"] :].lstrip()[:1]
    clues = before[1], after[0], after[0][-2:], before, after, (before[1], after[0]), *marks
    return [f"{kind} {clue}" for kind, clue in enumerate(clues)]


class Names:
    """Finds known companies, and failing those, whatever stands where a company could."""

    def __init__(self, labelled: Sequence[Row], texts: Sequence[str]) -> None:
        self._seen = Counter(word for text in texts for word in _WORD.findall(text))
        named = Counter(names_in(labelled))
        written = Counter(word for row in labelled for word in _WORD.findall(row["text"]))
        self._companies = {name for name, count in named.items() if count * 2 > written[name]}
        self._hash = FeatureHasher(1 << 18, input_type="string", alternate_sign=False).transform
        places = [(row["text"], name, 1) for row in labelled for name in entities(row)]
        places += [
            (row["text"], guess, 0)
            for row in labelled
            for guess in self._scan(row["text"])[1]
            if not any(guess["start"] < e["end"] and e["start"] < guess["end"] for e in entities(row))
        ]
        counts = self._hash(_neighbours(text, name) for text, name, _ in places)
        self._suits = Linear(counts, np.array([is_company for _, _, is_company in places]))

    def _proper(self, word: str) -> bool:
        return word[0].isupper() and len(word) > 1 and self._seen[word.lower()] * 3 < self._seen[word]

    def _scan(self, text: str) -> tuple[list[Row], list[Row]]:
        """The known companies, and every other word or run of proper nouns that might be one."""
        words, known, guessed = list(_WORD.finditer(text)), [], []
        at = 0
        while at < len(words):
            start, proper = words[at].start(), self._proper(words[at][0])
            ends = [word.end() for word in words[at : at + 4]]
            size = max((n for n, end in enumerate(ends, 1) if text[start:end] in self._companies), default=0)
            if size:
                known.append({"start": start, "end": ends[size - 1]})
            else:
                size = 1
                while proper and size < len(ends) and self._proper(text[ends[size - 1] : ends[size]][1:]):
                    size += 1
                if proper or len(words[at][0]) > 4:
                    guessed.append({"start": start, "end": ends[size - 1], "odds": 3 if proper else 1})
            at += size
        return known, guessed

    def mark(self, rows: Sequence[Row]) -> list[Row]:
        """Each row with its known companies, or else the word whose place best suits a company."""
        scanned = [self._scan(row["text"]) for row in rows]
        counts = self._hash(
            _neighbours(row["text"], guess)
            for row, (_, guessed) in zip(rows, scanned, strict=True)
            for guess in guessed
        )
        fits = iter(np.exp(self._suits.log_probabilities(counts)[:, 1]).tolist())
        marked = []
        for row, (known, guessed) in zip(rows, scanned, strict=True):
            for guess in guessed:
                fit = next(fits)
                guess["odds"] *= fit / (1.001 - fit)
            best = sorted((g for g in guessed if g["odds"] > 0.3), key=lambda guess: -guess["odds"])
            marked.append({"text": row["text"], "lang": row["lang"], "entities": known[:4] or best[:1]})
        return marked


def most_alike(
    unlabelled: Sequence[Row], labelled: Sequence[Row], count: int, rng: random.Random
) -> list[Row]:
    """The headlines that a linear model finds hardest to tell from the labelled ones."""
    counts = features([row["text"] for row in (*labelled, *unlabelled)], ())
    classes = np.full(counts.shape[0], -1)
    classes[: len(labelled)] = 1
    classes[rng.sample(range(len(labelled), len(classes)), min(len(unlabelled), 2 * len(labelled)))] = 0
    likeness = Linear(counts, classes).log_probabilities(counts[len(labelled) :])[:, 1]
    return [unlabelled[i] for i in np.argsort(-likeness)[:count]]


def recombined(rows: Sequence[Row], others: Sequence[Row], count: int, rng: random.Random) -> list[Row]:
    """New headlines: a part of one of `rows`, joined to any other headline at a word that both have.

    Most company news at hand is already labelled. These show the student its wording in new
    arrangements, among them the hard ones with two companies or two events.
    """
    sentences, places = [], defaultdict(list)
    for row in (*rows, *others):
        sentences.append(words := masked(row, _NAME).split())
        for at, word in enumerate(words[1:-1], 1):
            places[word].append((words, at))
    names = names_in(rows)
    made: dict[str, Row] = {}
    for _ in range(10 * count):
        words = sentences[index := rng.randrange(len(rows))]
        if len(words) < 3:
            continue
        at = rng.randrange(1, len(words) - 1)
        other, other_at = rng.choice(places[words[at]])
        joined = rng.choice((words[:at] + other[other_at:], other[:other_at] + words[at:]))
        if joined in (words, other) or not 4 <= len(joined) <= 16:
            continue
        text, *rest = (pattern := " ".join(joined)).split(_NAME)
        found = []
        for part in rest:
            name = rng.choice(names)
            found.append({"start": len(text), "end": len(text) + len(name)})
            text += name + part
        if found or not entities(rows[index]):
            made[pattern] = {"text": text, "lang": rows[index]["lang"], "entities": found}
        if len(made) == count:
            break
    return list(made.values())
