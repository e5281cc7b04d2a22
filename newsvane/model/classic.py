"""Serve a classic recipe's folder: NLTK's tokens, a fixed vocabulary, and one ONNX run for each text."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np

from newsvane.model import language
from newsvane.model.folder import Folder
from newsvane.model.predictions import LABELS, Predictions, Span

NETWORK, VOCABULARY = "network.onnx", "vocabulary.json"
UNKNOWN = 1  # 0 is the padding of training batches, and words follow
Tokeniser = Literal["nltk-unaccented", "treebank"]


@cache
def _splitters(tokeniser: Tokeniser) -> tuple[Any, Any]:
    from nltk import tokenize

    words = tokenize.TreebankWordTokenizer() if tokeniser == "treebank" else tokenize.NLTKWordTokenizer()
    # Both want one sentence at a time. An untrained Punkt finds them with no data to download.
    return tokenize.PunktSentenceTokenizer(), words


def words_of(text: str, tokeniser: Tokeniser) -> list[str]:
    if tokeniser == "nltk-unaccented":
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    sentences, words = _splitters(tokeniser)
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    return [word for sentence in sentences.tokenize(plain) for word in words.tokenize(sentence)]


class Numbering:
    """Turns words into a network's input. Of a text over `longest` words it keeps the end."""

    def __init__(self, vocabulary: Sequence[str], longest: int | None) -> None:
        self._ids = {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}
        self._kept = slice(-longest if longest else None, None)

    def __call__(self, words: Sequence[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words[self._kept]] or [UNKNOWN]


class Network:
    def __init__(self, folder: Folder) -> None:
        self._session = folder.session(NETWORK)
        self._tokeniser = folder.settings["tokeniser"]
        self._number = Numbering(json.loads(folder.files[VOCABULARY]), folder.settings["longest"])
        self._columns = [LABELS.index(label) for label in folder.settings["labels"]]

    def predict(self, texts: Sequence[str], spans: Sequence[Span]) -> Predictions:
        tone = np.zeros((len(texts), len(LABELS)), np.float32)
        for row, text in zip(tone, texts, strict=True):
            words = np.array(self._number(words_of(text, self._tokeniser)), np.int64)[:, None]
            row[self._columns] = self._session.run(None, {"words": words})[0][0]
        return Predictions.of_tone(tone, language.detect(texts), spans)
