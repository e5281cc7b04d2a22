"""How the news writes each word, and the contexts of its capitalised uses."""

import random
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy.sparse import csr_matrix

from newsvane import folding
from newsvane.watchlist.context import context_of, is_title_case
from newsvane.watchlist.senses import topic_weight

Spans = list[tuple[int, int]]
Labelled = tuple[str, Spans]
UNKNOWN = -1

# Not the parts of an address, a handle or a hashtag, where names are written in lower case.
WORD = re.compile(r"(?<![\w@#/.$])[^\W\d_]{2,}(?![\w/@]|\.\w)")
_FIRST_WORD = re.compile(r'(?:^|[:!?.|"«“‘]|\s[-–])\W*\w+')
_AFTER_ARTICLE = re.compile(r" (?:a|an|the|een|het|un|une|le|la|les|du|des|au) ([a-zà-ÿ]+)")
_MOST_USES = 250
fold = cache(folding.fold)


class Census:
    """By folded word: its uses in `lower` case, and with a `capital` that nothing forces.

    `nouns` are the words that follow an article in lower case.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        anywhere: Counter[str] = Counter()
        inside: Counter[str] = Counter()
        nouns: set[str] = set()
        for text in texts:
            if not text.islower():
                anywhere.update(WORD.findall(text))
                nouns.update(_AFTER_ARTICLE.findall(text))
                if not is_title_case(text):
                    inside.update(WORD.findall(_FIRST_WORD.sub(" ", text)))
        self.nouns = set(map(fold, nouns))
        self.lower: Counter[str] = Counter()
        self.capital: Counter[str] = Counter()
        for word, uses in anywhere.items():
            if word.islower():
                self.lower[fold(word)] += uses
            else:
                self.capital[fold(word)] += inside[word]

    def capital_odds(self, word: str) -> float:
        return float(np.clip(np.log((self.capital[word] + 0.5) / (self.lower[word] + 0.5)), -5, 4))


class Uses:
    """A row for each capitalised use of a word, and for each labelled company.

    `truth` is 1 for a labelled company, 0 for another word of a labelled headline, and else `UNKNOWN`.
    `near` and `topic` have a column for each of `keys`, and `phrases` holds four such columns a row.
    """

    def __init__(self, labelled: list[Labelled], unlabelled: list[str], invented: list[Labelled]) -> None:
        self._keys: dict[str, int] = {}
        self._words: dict[str, int] = {}
        self._near, self._topic, self._facts = array("i"), array("i"), array("i")
        for rows, real in ((labelled, True), (invented, False)):
            for text, companies in rows:
                for span in companies:
                    self._add(text, *span, 1, real)
                for found in WORD.finditer(text):
                    if not (found[0].islower() or any(a <= found.start() < b for a, b in companies)):
                        self._add(text, *found.span(), 0, real)
        seen: Counter[str] = Counter()
        for text in random.Random(0).sample(unlabelled, len(unlabelled)):
            for found in WORD.finditer(text):
                if not found[0].islower() and seen[word := fold(found[0])] < _MOST_USES:
                    seen[word] += 1
                    self._add(text, *found.span(), UNKNOWN, True)
        self.keys, self.words = list(self._keys), list(self._words)
        self.word, self.truth, forced, sizes = np.array(self._facts).reshape(-1, 4).T
        self.forced = forced.astype(bool)
        near = np.array(self._near).reshape(len(sizes), -1)
        self.phrases = near[:, :4]
        shape = len(sizes), len(self.keys)
        starts = np.arange(0, near.size + 1, near.shape[1], dtype=np.int32)
        self.near = csr_matrix((np.ones(near.size, np.float32), near.ravel(), starts), shape)
        weights = np.array([topic_weight(size) for size in range(sizes.max() + 1)], np.float32)
        starts = np.append(0, sizes.cumsum()).astype(np.int32)
        self.topic = csr_matrix((weights[sizes].repeat(sizes), np.array(self._topic), starts), shape)

    def _add(self, text: str, start: int, end: int, truth: int, real: bool) -> None:
        context, keys = context_of(text, start, end), self._keys
        self._near.extend([keys.setdefault(key, len(keys)) for key in context.near])
        self._topic.extend([keys.setdefault(key, len(keys)) for key in sorted(context.words)])
        # An invented headline shows how companies are written about, and says nothing of a real word.
        word = self._words.setdefault(fold(text[start:end]) if real else "", len(self._words))
        self._facts.extend((word, truth, context.forced, len(context.words)))
