"""The bundled review model, and its recipe."""

import gzip
import json
import random

import numpy as np
import pytest

from newsvane.model import LABELS, Model
from newsvane_training.labelled.split import spelling
from newsvane_training.reviews.sets import SETS, invented, public_sets

WORDS = {"negative": "grim", "neutral": "plain", "positive": "grand"}


def labels(model, texts):
    return [LABELS[i] for i in model.predict(texts).tone.argmax(1)]


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (
            "Waardeloze winkel, ik heb mijn geld nooit teruggekregen.",
            "Snel geholpen door een aardige dame, top!",
        ),
        ("De monteur was niet vriendelijk.", "De monteur was erg vriendelijk."),
        (
            "Terrible support and I am still waiting for my refund.",
            "Lovely staff and quick delivery, thanks.",
        ),
        ("The sofa is not comfortable.", "The sofa is very comfortable."),
        ("Service déplorable, personne ne répond, à fuir.", "Conseillère très aimable, je recommande."),
    ],
)
def test_plain_reviews_in_three_languages(bad, good):
    assert labels(Model.load(None, "reviews"), [bad, good]) == ["negative", "positive"]


@pytest.mark.parametrize("place", [0, 200, 400])
def test_a_long_review_is_read_whole(place):
    sentences = ["We went on a Tuesday in March."] * 400
    said = ["Awful, rude, a complete waste of money. " * 5, "Wonderful, friendly, highly recommended. " * 5]
    bad, good = (" ".join([*sentences[:place], verdict, *sentences[place:]]) for verdict in said)
    tones = Model.load(None, "reviews").predict([bad, good]).tone
    odds = np.log(tones[:, 2] / tones[:, 0])
    assert odds[1] - odds[0] > 0.2


def test_the_written_check_is_not_learned():
    learned, checked = ({spelling(row.text) for row in invented(part)} for part in ("train", "test"))
    assert len(checked) > 90
    assert not learned & checked


@pytest.fixture
def data(tmp_path):
    """Five small sets that share many of their texts."""

    def write(path, rows):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))

    rng = random.Random(0)
    for name in SETS:
        rows = [
            {"text": f"The box {number} was {WORDS[label]}", "label": label, "lang": "fr"}
            for label in (LABELS if name == "insurers_fr" else LABELS[::2])
            for number in rng.sample(range(300), 100)
        ]
        write(tmp_path / "reviews" / f"{name}.jsonl.gz", rows)
    for name in ("nl_leestmeer", "en_business_2018_2020"):
        write(tmp_path / "unlabelled" / f"{name}.jsonl.gz", [{"text": "Een gewone kop"}] * 2)
    return tmp_path


def test_no_set_learns_from_what_any_set_tests(data):
    sets = public_sets(data).values()
    assert [len(parts.test) for parts in sets] == [40, 60, 40, 40, 40]
    seen = {row.text for parts in sets for row in parts.train + parts.dev}
    assert len(seen) > 300
    assert not seen & {row.text for parts in sets for row in parts.test}


def test_the_recipe_makes_a_model(data, monkeypatch):
    pytest.importorskip("transformers")
    from newsvane_training.reviews import lessons, recipe, words

    rng = np.random.default_rng(0)
    monkeypatch.setattr(words, "word_vectors", lambda some, _: rng.normal(size=(len(some), 4)).astype("f4"))
    monkeypatch.setattr(words, "star_teacher", lambda some: rng.dirichlet([9] * 3, len(some)).astype("f4"))
    monkeypatch.setattr(lessons, "_COMPOSED", {"nl": 100, "en": 100, "fr": 100})
    name = recipe.reproduce(data, data / "model", data / "work")
    model = Model.load(data / "model")
    assert model.name == name
    assert labels(model, ["The box 7 was grim", "The box 7 was grand"]) == ["negative", "positive"]
