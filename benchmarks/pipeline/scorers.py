"""The peers' scorers, each behind our model's interface so that all the rest of the job is shared."""

import json
import pickle
from functools import partial

import numpy as np

from newsvane.model import Model, Predictions

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MASK = "xcompanyx"


def rows_of(texts, spans):
    """Each text, and then each text again with one company masked."""
    return [*texts, *(f"{texts[row][:start]} {MASK} {texts[row][end:]}" for row, start, end in spans)]


class Peer:
    """`judge` gives three probabilities for each row. No peer pays for a language, a risk or a gravity."""

    def __init__(self, name, judge, masks=True):
        self.name, self._judge, self._masks = name, judge, masks

    def predict(self, texts, spans=()):
        rows = np.asarray(self._judge(rows_of(texts, spans) if self._masks else texts), np.float32)
        answer = Predictions.of_tone(rows[: len(texts)], np.ones(len(texts), np.int64), spans)
        if self._masks:
            answer.company[:] = rows[len(texts) :]
        return answer


def session(path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def by_length(encoded, run):
    """Runs rows of equal length together, so that nothing is padded."""
    groups = {}
    for row, ids in enumerate(encoded):
        groups.setdefault(len(ids), []).append(row)
    chunks = [rows[at : at + 256] for rows in groups.values() for at in range(0, len(rows), 256)]
    answers = np.concatenate([run(np.array([encoded[row] for row in rows], np.int64)) for rows in chunks])
    return answers[np.argsort(np.concatenate(chunks))]


def treebank_ids(vocabulary, rows):
    from nltk.tokenize import TreebankWordTokenizer

    split = TreebankWordTokenizer().tokenize
    return [[vocabulary.get(word, 0) for word in split(row.lower())] or [0] for row in rows]


def minilm_vectors(folder):
    from tokenizers import Tokenizer

    tokenizer, network = Tokenizer.from_file(str(folder / "tokenizer.json")), session(folder / "minilm.onnx")
    tokenizer.no_padding()
    return lambda rows: by_length(
        [tokenizer.encode(row).ids for row in rows], lambda ids: network.run(None, {"ids": ids})[0]
    )


def _vader(_):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    polarity = SentimentIntensityAnalyzer().polarity_scores

    def judge(texts):
        compound = np.array([polarity(text)["compound"] for text in texts])
        return np.eye(3)[np.digitize(compound, (-0.05, 0.05))]

    return Peer("vader", judge, masks=False)


def _linear(name, folder):
    return Peer(name, pickle.loads((folder / f"{name}.pickle").read_bytes()).predict_proba)


def _textbook(folder):
    vocabulary, network = (
        json.loads((folder / "textbook.json").read_text()),
        session(folder / "textbook.onnx"),
    )

    def judge(rows):
        return by_length(treebank_ids(vocabulary, rows), lambda ids: network.run(None, {"ids": ids})[0])

    return Peer("textbook", judge)


def _minilm(folder):
    vectors, head = minilm_vectors(folder), pickle.loads((folder / "minilm.pickle").read_bytes())
    return Peer("minilm", lambda rows: head.predict_proba(vectors(rows)))


SCORERS = {
    "ours": lambda _: Model.load(),
    "vader": _vader,
    "tfidf-words": partial(_linear, "tfidf-words"),
    "tfidf-letters": partial(_linear, "tfidf-letters"),
    "textbook": _textbook,
    "minilm": _minilm,
}
