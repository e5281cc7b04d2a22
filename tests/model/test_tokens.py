import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane.model.rows import MASK, Rows, groups
from newsvane.model.tokens import tokenise


def words(text):
    tokens = tokenise([text])
    return [tokens.spelling(i, i + 1) for i in range(len(tokens.keys))]


def keys(text):
    return tokenise([text]).keys.tolist()


def masked(text, start, end):
    tokens = tokenise([text])
    rows = Rows.of(tokens, [(0, start, end)])
    row = rows.grid(rows.words(np.arange(len(tokens.keys)) + 2), np.array([1]))[:, 0]
    assert row[rows.read_at[1]] == MASK
    return " ".join("#" if i == MASK else words(text)[i - 2] for i in row), rows.read_at[1]


def test_words_and_the_marks_that_carry_meaning():
    assert words("“Zorvex-topman”: l'action à -5% ? 📉") == [
        "Zorvex",
        "topman",
        ":",
        "l",
        "action",
        "à",
        "-",
        "5",
        "%",
        "?",
    ]


@pytest.mark.parametrize(
    "variant",
    [
        "SOCIÉTÉ CONDAMNÉE À 25 MILLIONS",
        "societe condamnee a 40 millions",
        unicodedata.normalize("NFD", "Société condamnée à 25 millions"),
        " Société\u00a0con\u00addamnée\n à 25 millions.",
    ],
)
def test_spellings_of_one_headline_have_the_same_keys(variant):
    assert keys(variant) == keys("Société condamnée à 25 millions")


def test_keys_and_hashes_are_those_that_stored_models_were_trained_on():
    tokens = tokenise(["loss"])
    assert tokens.keys.tolist() == [7540311078524981453]
    assert tokens.features(np.array([0]))[0].tolist() == [
        473943856,
        1618529189,
        484673898,
        494646624,
        432601031,
        1495730090,
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text(st.sampled_from("ab É-:\u0301\n\0\ud800😀") | st.characters(), max_size=12), max_size=5)
)
def test_a_batch_is_tokenised_as_its_texts_are_alone(texts):
    tokens = tokenise(texts)
    assert [tokens.keys[a:b].tolist() for a, b in zip(tokens.first, tokens.first[1:], strict=False)] == [
        keys(text) for text in texts
    ]


@pytest.mark.parametrize(
    ("text", "start", "end", "expected"),
    [
        ("Kwelder & Molm sues Zorvex", 0, 14, ("# sues Zorvex", 0)),
        ("😀 Zorvex's loss", 2, 8, ("# s loss", 0)),
        ("Van Molm sues Van Dam, says Van Molm", 28, 36, ("# sues Van Dam , says #", 6)),
        ("Action takes action", 0, 6, ("# takes action", 0)),
        ("fine for *** today", 9, 12, ("fine for # today", 2)),
        ("", 0, 0, ("#", 0)),
    ],
)
def test_a_span_becomes_one_mask_wherever_its_name_stands(text, start, end, expected):
    assert masked(text, start, end) == expected


@pytest.mark.parametrize("span", [(1, 0, 1), (-1, 0, 1), (0, 2, 1), (0, 0, 5), (0, -1, 2)])
def test_a_span_outside_its_text_is_refused(span):
    with pytest.raises(ValueError, match="span"):
        Rows.of(tokenise(["loss"]), [span])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 90), max_size=60))
def test_groups_hold_every_row_once_within_their_limits(lengths):
    lengths = np.array(lengths, np.int64)
    found = list(groups(lengths, 8, 64, 2))
    assert sorted(i for group in found for i in group) == list(range(len(lengths)))
    assert all(len(g) == 1 or (len(g) <= 8 and len(g) * lengths[g].max() <= 64) for g in found)
