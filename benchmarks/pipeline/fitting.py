"""Trains the peers' scorers once, into a folder, and measures every scorer's accuracy."""

import json
import pickle
import random
from collections import Counter

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from torch import nn

from benchmarks.pipeline.scorers import MINILM, SCORERS, minilm_vectors, rows_of, treebank_ids
from newsvane_training.headlines.measuring import Truth, texts_and_spans


def examples(rows):
    truth = Truth.of(rows)
    pairs = zip(rows_of(*texts_and_spans(rows)), [*truth.tone, *truth.company], strict=True)
    return [(text, int(label)) for text, label in pairs if label >= 0]


def fit_tfidf(name, pairs, folder):
    features = TfidfVectorizer(
        ngram_range=(1, 2 if name == "tfidf-letters" else 1), min_df=2, sublinear_tf=True
    )
    if name == "tfidf-letters":
        letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=3, sublinear_tf=True)
        features = make_union(features, letters)
    model = make_pipeline(features, LogisticRegression(C=3, solver="newton-cg", tol=1e-4))
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(model.fit(*zip(*pairs, strict=True))))


class Textbook(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.embedding, self.gru = nn.Embedding(words, 64), nn.GRU(64, 200, bidirectional=True)
        self.embedding.weight.data *= 0.1
        self.head = nn.Sequential(nn.Linear(400, 32), nn.ReLU(), nn.Linear(32, 3), nn.Softmax(1))

    def forward(self, ids):
        _, last = self.gru(self.embedding(ids.T))
        return self.head(torch.cat([last[0], last[1]], 1))


def _export(network, path):
    axes = {"ids": {0: "rows", 1: "steps"}, "out": {0: "rows"}}
    example = torch.ones(2, 5, dtype=torch.long)
    torch.onnx.export(
        network.eval(),
        example,
        path,
        input_names=["ids"],
        output_names=["out"],
        dynamic_axes=axes,
        dynamo=False,
    )


def fit_textbook(_, pairs, folder):
    from nltk.tokenize import TreebankWordTokenizer

    torch.manual_seed(0)
    counts = Counter(word for text, _ in pairs for word in TreebankWordTokenizer().tokenize(text.lower()))
    vocabulary = {word: number for number, (word, _) in enumerate(counts.most_common(20_000), 1)}
    groups = {}
    for ids, (_, label) in zip(treebank_ids(vocabulary, [text for text, _ in pairs]), pairs, strict=True):
        groups.setdefault(len(ids), []).append((ids, label))
    batches = [group[at : at + 128] for group in groups.values() for at in range(0, len(group), 128)]
    network = Textbook(len(vocabulary) + 1)
    optimiser = torch.optim.Adam(network.parameters(), 4e-3, fused=True)
    for epoch in range(2):
        for batch in random.Random(epoch).sample(batches, len(batches)):
            ids, labels = map(torch.tensor, zip(*batch, strict=True))
            optimiser.zero_grad()
            (
                nn.functional.nll_loss(network(ids).clamp(min=1e-9).log(), labels, reduction="sum") / 128
            ).backward()
            optimiser.step()
        optimiser.param_groups[0]["lr"] = 1e-3
    _export(network, folder / "textbook.onnx")
    (folder / "textbook.json").write_text(json.dumps(vocabulary))


def fit_minilm(_, pairs, folder):
    """A linear head on the frozen encoder. Fine-tuning would score higher, at the same speed."""
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel, AutoTokenizer

    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = AutoModel.from_pretrained(MINILM, attn_implementation="eager")

        def forward(self, ids):
            return self.body.encoder(self.body.embeddings(ids))[0].mean(1)

    AutoTokenizer.from_pretrained(MINILM).backend_tokenizer.save(str(folder / "tokenizer.json"))
    _export(Encoder(), folder / "float.onnx")
    quantize_dynamic(folder / "float.onnx", folder / "minilm.onnx", op_types_to_quantize=["MatMul", "Gather"])
    (folder / "float.onnx").unlink()
    texts, labels = zip(*pairs[:8000], strict=True)
    head = LogisticRegression(C=0.1, max_iter=300).fit(minilm_vectors(folder)(texts), labels)
    (folder / "minilm.pickle").write_bytes(pickle.dumps(head))


FITTERS = {
    "tfidf-words": ("tfidf-words.pickle", fit_tfidf),
    "tfidf-letters": ("tfidf-letters.pickle", fit_tfidf),
    "textbook": ("textbook.json", fit_textbook),
    "minilm": ("minilm.pickle", fit_minilm),
}


def prepare(corpus, folder, names):
    """Fits what the folder lacks. Returns each scorer's macro F1, averaged over the languages."""
    folder.mkdir(parents=True, exist_ok=True)
    pairs, accuracy = examples(corpus.train), {}
    random.Random(0).shuffle(pairs)
    for name in names:
        if name in FITTERS and not (folder / FITTERS[name][0]).exists():
            FITTERS[name][1](name, pairs, folder)
        predict = SCORERS[name](folder).predict
        scores = [
            f1_score(
                Truth.of(rows).company, predict(*texts_and_spans(rows)).company.argmax(1), average="macro"
            )
            for rows in corpus.test.values()
        ]
        accuracy[name] = float(np.mean(scores)) if scores else None
    return accuracy
