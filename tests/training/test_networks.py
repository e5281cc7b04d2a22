"""Each network recipe learns, resumes, and exports what it computes."""

import random

import numpy as np
import pytest

pytest.importorskip("torch")

from newsvane.model import LABELS, Model
from newsvane.model.classic import Numbering, words_of
from newsvane.model.folder import BUNDLED
from newsvane_training import bigru
from newsvane_training.bigru.fitting import logits_of
from newsvane_training.classic.export import export
from newsvane_training.classic.networks import BigruClassic, CnnLstm
from newsvane_training.evaluation.report import answers
from newsvane_training.labelled.rows import Labelled
from newsvane_training.labelled.split import Split, split
from newsvane_training.training import Job, train

FILLER = ["the", "shop", "sent", "our", "box", "on", "monday", "and", "it", "was"]
CUES = {"negative": "grim", "neutral": "plain", "positive": "grand"}
TEXTS = ["", "grim", "the shop", "it was grand. Café!", " ".join(FILLER * 60) + " grim", " ".join(FILLER * 3)]


def made_up(count, labels):
    rng = random.Random(0)
    return [
        Labelled(" ".join(rng.sample([*rng.sample(FILLER, 5), CUES[label]], 6)), label)
        for label in rng.choices(labels, k=count)
    ]


@pytest.mark.parametrize("recipe", ["summed", "bigru-classic", "cnn-lstm"])
def test_the_folder_computes_what_torch_does_whatever_the_batch(recipe, tmp_path):
    if recipe == "summed":
        network, write = bigru.Network.new(FILLER, bigru.Shape(grams=64, summed=True)), bigru.export
        network.words.values.random_(-127, 128).div_(127)  # what 8 bits hold exactly
        network.words.values[0, 0] = 1
    else:
        kind, labels = (BigruClassic, LABELS[::2]) if recipe == "bigru-classic" else (CnnLstm, LABELS)
        network, write = kind(TEXTS, labels, 0), export
    for name, values in network.named_parameters():
        values.data *= 40 if "embedding" in name else 2
    write(network, tmp_path)
    encoded = network.encode([bigru.Example(text, {}) for text in TEXTS])
    expected = logits_of(network, encoded)[:, :3].softmax(1).numpy()
    model = Model.load(tmp_path)
    served = model.predict(TEXTS).tone
    assert np.ptp(expected[:, 0]) > 0.02
    assert np.allclose(served, expected, atol=1e-4)
    assert np.array_equal(served, [model.predict([text]).tone[0] for text in TEXTS])


def test_classic_tokens():
    text = "L’été était gâché. They don't care."
    assert words_of(text, "nltk-unaccented")[:4] == ["l'ete", "etait", "gache", "."]
    assert words_of(text, "treebank")[2:] == ["gâché", ".", "they", "do", "n't", "care", "."]
    assert Numbering(["a", "b"], 2)(["a", "x", "b"]) == [1, 3]


@pytest.mark.parametrize(("recipe", "classes"), [("bigru", 2), ("bigru-classic", 2), ("cnn-lstm", 3)])
def test_a_recipe_learns(recipe, classes, tmp_path):
    parts = split(made_up(600, LABELS if classes == 3 else LABELS[::2]))
    train(Job(recipe, tmp_path, classes=classes, epochs=10 if recipe == "cnn-lstm" else 4), parts)
    tones = answers(Model.load(tmp_path), parts.test)[0]
    assert [LABELS[i] for i in tones.argmax(1)] == [row.label for row in parts.test]
    assert classes == 3 or tones[:, 1].max() < 1e-6
    assert (tmp_path / "training.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path):
    parts, seen = split(made_up(80, LABELS)), []

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(Job("cnn-lstm", tmp_path / "broken", epochs=2), parts, interrupt)
    resumed = train(Job("cnn-lstm", tmp_path / "broken", epochs=2), parts, seen.append)
    assert [epoch.number for epoch in seen] == [2]
    assert resumed == train(Job("cnn-lstm", tmp_path / "whole", epochs=2), parts)
    assert not (tmp_path / "broken" / "checkpoint.pt").exists()


def test_one_sided_corrections_are_learned_and_the_rest_is_kept(tmp_path):
    told = [
        f"Norvik closes its {place} for the winter" for place in ("terrace", "pool", "camp site", "garden")
    ]
    kept = ["Norvik files for bankruptcy", "Norvik fined for fraud", "Norvik profit soars to a record"]
    rows = [Labelled(text, "neutral", (0, 6)) for text in told]
    others = [Labelled(text, "neutral", (0, 6)) for text in kept]
    train(Job("bigru", tmp_path, BUNDLED / "headlines"), Split(rows, [], []))
    assert answers(Model.load(tmp_path), rows)[0].argmax(1).tolist() == [1] * 4
    assert answers(Model.load(tmp_path), others)[0].argmax(1).tolist() == [0, 0, 2]


def test_the_review_model_keeps_its_other_languages(tmp_path):
    rows = [Labelled(f"Our parcel number {number} was wonky", "negative") for number in range(60)]
    train(Job("bigru", tmp_path, BUNDLED / "reviews", epochs=2), Split(rows, [], []))
    texts = ["It was wonky", "Prima service, heel tevreden.", "Très bon accueil, je recommande."]
    assert Model.load(tmp_path).predict(texts).tone.argmax(1).tolist() == [0, 2, 2]
