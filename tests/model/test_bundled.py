"""The bundled headline model, on invented headlines."""

import dataclasses
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane import records
from newsvane.model import GRAVITIES, LABELS, LANGUAGES, RISKS, language
from newsvane.model.folder import BUNDLED, read_folder
from newsvane.model.tokens import tokenise
from newsvane.model.words import GATES, WordCache

NEWS = [
    ("{} files for bankruptcy", "en", "negative"),
    ("{} profit beats forecasts as sales surge", "en", "positive"),
    ("{} to hold annual meeting in May", "en", "neutral"),
    ("Miljoenenboete voor {} wegens fraude", "nl", "negative"),
    ("Flink meer winst en omzet voor {}", "nl", "positive"),
    ("{} va supprimer 800 emplois et fermer une usine", "fr", "negative"),
    ("{} décroche un contrat géant", "fr", "positive"),
]
TEXTS = [pattern.format("Zorvex") for pattern, _, _ in NEWS]


def about(model, pattern, name="Zorvex"):
    start = pattern.index("{}")
    return model.predict([pattern.replace("{}", name)], [(0, start, start + len(name))])


def test_the_classes_are_those_of_the_records():
    assert (get_args(records.Label), get_args(records.Gravity), get_args(records.Risk)) == (
        LABELS,
        GRAVITIES,
        RISKS,
    )


@pytest.mark.parametrize(("pattern", "lang", "label"), NEWS)
@pytest.mark.parametrize("suffix", ["", " - Reuters"])
def test_plain_news_is_read_right(model, pattern, lang, label, suffix):
    answer = about(model, pattern + suffix)
    assert (LANGUAGES[answer.language[0]], LABELS[answer.company.argmax()]) == (lang, label)


@pytest.mark.parametrize(
    "text",
    [
        "Zorvex wins lawsuit against Kwelder",
        "Kwelder verliest rechtszaak tegen Zorvex",
        "Zorvex gagne son procès contre Kwelder",
    ],
)
def test_one_headline_is_good_for_one_company_and_bad_for_another(model, text):
    spans = [(0, text.index(name), text.index(name) + len(name)) for name in ("Zorvex", "Kwelder")]
    answer = model.predict([text], spans)
    assert [LABELS[i] for i in answer.company.argmax(1)] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("pattern", "gravity"),
    [
        ("{} shares slip 0.13%", "minor"),
        ("Aandeel {} daalt 1 procent", "minor"),
        ("L'action {} cède 0,4 %", "minor"),
        ("{} shares plunge 25%", "material"),
    ],
)
def test_only_a_sharp_fall_of_the_shares_is_worth_an_alert(model, pattern, gravity):
    assert GRAVITIES[about(model, pattern).gravity.argmax()] == gravity


def test_risk_and_gravity(model):
    grave, minor = about(model, "{} files for bankruptcy"), about(model, "Analyst trims price target on {}")
    assert (RISKS[grave.risk.argmax()], GRAVITIES[grave.gravity.argmax()]) == ("insolvency", "grave")
    assert (RISKS[minor.risk.argmax()], GRAVITIES[minor.gravity.argmax()]) == ("financial", "minor")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from([pattern for pattern, _, _ in NEWS] + ["Probe into {}: we did no wrong, {} says"]),
    st.from_regex(r"Q[a-zé]{2,8}( & Co| Bankruptcy Group|-Plus|\+|\.com| 24)?", fullmatch=True),
)
def test_the_name_has_no_say_in_its_own_scores(model, pattern, name):
    one, other = about(model, pattern), about(model, pattern, name)
    for field in ("company", "risk", "gravity"):
        assert np.array_equal(getattr(one, field), getattr(other, field))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=40), min_size=1, max_size=12))
def test_any_text_scores_the_same_alone_as_in_a_batch(model, texts):
    spans = [(i, 0, min(6, len(text))) for i, text in enumerate(texts)]
    together = dataclasses.astuple(model.predict(texts, spans))
    for i, start, end in spans:
        alone = dataclasses.astuple(model.predict([texts[i]], [(0, start, end)]))
        for one, many in zip(alone, together, strict=True):
            np.testing.assert_allclose(one[0], many[i], atol=1e-6, equal_nan=False)
    np.testing.assert_allclose(together[0].sum(1), 1, atol=1e-5)


def test_an_empty_batch_and_a_very_long_text(model):
    assert model.predict([]).tone.shape == (0, 3)
    assert np.isfinite(model.predict(["loss " * 5_000 + "x" * 50_000]).tone).all()


def test_threads_can_share_a_model(model):
    batches = [[f"{text} {'qz' * n}" for text in TEXTS] for n in range(16)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.predict, batches))
    for batch, answer in zip(batches, answers, strict=True):
        assert np.array_equal(answer.tone, model.predict(batch).tone)


@pytest.mark.parametrize("capacity", [12, 24])
def test_a_full_cache_makes_room_and_gives_the_same_gates(capacity):
    arrays = np.load(io.BytesIO(read_folder(BUNDLED / "headlines").files["weights.npz"]))
    small, large = WordCache(arrays, capacity), WordCache(arrays)
    for text in [" ".join(TEXTS), "a word that is new", *TEXTS * 2]:
        tokens = tokenise([text])
        few, many = small.inputs(small.ids(tokens)), large.inputs(large.ids(tokens))
        for gate in GATES:
            assert np.array_equal(few[gate][few["words"]], many[gate][many["words"]])
    assert len(small) <= capacity < len(large)


def test_other_languages_are_marked_and_names_are_not(model):
    other = [
        "Zorvex streicht tausende Stellen und schließt ein Werk",
        "Zorvex anuncia el cierre de su fábrica y despidos",
        "Zorvex chiude lo stabilimento, operai in sciopero",
        "Компания объявила о банкротстве",
        "公司宣布破产",
    ]
    ours = ["KPN failliet", "Banco Santander fined", "Deutsche Bank raided", "Telecom Italia en faillite", ""]
    found = model.predict(other + ours).language
    assert [LANGUAGES[i] == "other" for i in found] == [True] * len(other) + [False] * len(ours)
    assert np.array_equal(found, language.detect(other + ours))


def test_explain_points_at_the_word_that_matters(model):
    text = "Zorvex said on Monday it faces bankruptcy"
    for span in (None, (0, 6)):
        start, end = model.explain(text, span)[0]
        assert text[start:end] == "bankruptcy"
    assert model.explain("") == model.explain("Zorvex", (0, 6)) == []


def test_cases_explained_together_get_the_words_that_they_get_alone(model):
    texts = [
        "Zorvex faces bankruptcy",
        "Zorvex",
        "Zorvex boekt recordwinst",
        "Zorvex cuts jobs " + "again " * 300,
    ]
    cases = [(text, span) for text in texts * 2 for span in (None, (0, 6))]
    assert list(model.explain_all(cases)) == [model.explain(*case) for case in cases]


def test_scoring_imports_no_training_library():
    code = "import sys, newsvane.model as m; m.Model.load().predict(['a']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"torch", "sklearn", "scipy", "nltk", "onnx"} & set(loaded.split()) == set()
