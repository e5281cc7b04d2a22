"""Files of labels, ratings and the split."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from newsvane.errors import NewsvaneError
from newsvane_training.labelled.choosing import kind_of, parts_of, rating_summary
from newsvane_training.labelled.files import as_record, read_labelled
from newsvane_training.labelled.rows import Labelled, Ratings
from newsvane_training.labelled.split import balanced, folds, split

LABELS = ["negative", "neutral", "positive"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv", **ratings):
        (tmp_path / name).write_text(content)
        return read_labelled(tmp_path / name, Ratings(**ratings))

    return read


@pytest.mark.parametrize(
    ("ratings", "low", "high", "expected"),
    [
        (Ratings(), 1, 5, "-000+"),
        (Ratings(), 0, 10, "---00000+++"),
        (Ratings(), -2, 2, "-000+"),
        (Ratings(0.3, 0.7), 1, 5, "--0++"),
    ],
)
def test_ratings_on_any_scale(ratings, low, high, expected):
    assert [ratings.label(r, low, high) for r in range(low, high + 1)] == [
        LABELS["-0+".index(sign)] for sign in expected
    ]


def test_ratings_that_reach_both_ends_of_a_usual_scale_need_no_other(read):
    assert [row.label for row in read("text,rating\na,1\nb,5\nc,10\n")] == LABELS
    assert [row.label for row in read("text,rating\na,1\nb,5\n", scale=(1, 10))] == LABELS[:2]


def test_a_label_holds_over_its_rating_unless_overruled(read):
    content = "text,label,rating,rating_max\nGood,positive,4,5\n"
    assert [read(content, overrule=overrule)[0].label for overrule in (False, True)] == [
        "positive",
        "neutral",
    ]
    assert kind_of(read(content)) == "reviews"


def test_a_file_as_people_save_it(read):
    rows = read("Export\n\nTekst;Taal;Sentiment\nGoed;NL-be;Positief\n;;\nNul;fr;NÉGATIF \nLater;;\n")
    assert rows == [Labelled("Goed", "positive", lang="nl"), Labelled("Nul", "negative", lang="fr")]


def test_a_workbook_of_ratings(tmp_path):
    book = Workbook()
    for row in (["Title", "Review", "Stars"], ["Hm", "Fine", "4,5"], [None, "Poor", 1], [None, "So", "5/10"]):
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    rows = read_labelled(tmp_path / "rows.xlsx", Ratings(scale=(1, 5)))
    assert [(row.text, row.label) for row in rows] == [
        ("Fine", "positive"),
        ("Poor", "negative"),
        ("So", "neutral"),
    ]
    assert kind_of(rows) == "reviews"
    assert rating_summary(rows[:2]) == "1 negative, 4.5 positive"


@pytest.mark.parametrize(
    ("cells", "expected"), [("0 1", [0, 2]), ("-1 0 1", [0, 1, 2]), ("1.0 -1.0", [2, 0])]
)
def test_numbered_labels(read, cells, expected):
    rows = read("text,label\n" + "".join(f"Some text,{cell}\n" for cell in cells.split()))
    assert [row.label for row in rows] == [LABELS[i] for i in expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,0\nb,1\nc,2\n", "row 2 has the label '0', which could mean any label"),
        ("text,label\na,positive\nb,postive\n", "row 3 has the label 'postive'"),
        ("text,rating\na,4\n", "row 2 has a rating without a scale.*--scale"),
        ("text,rating,rating_max\na,7,5\n", "rating 7, which is not on a scale from 1 to 5"),
        ("text,label,split\na,positive,holdout\n", "split 'holdout'"),
        ("text,mood\na,good\n", 'no row has a text and a "label"'),
        ("title,company,label\nA up,A,pos\nB up,B,pos\nIt fell,C,neg\n", "row 4 does not name its company"),
        ("text,label\n" + "a,what\n" * 8, "And 3 more rows"),
    ],
)
def test_bad_rows_are_named(read, content, message):
    with pytest.raises(NewsvaneError, match=message):
        read(content)


def test_a_company_column_labels_the_company_only_where_texts_name_it(read, caplog):
    (row,) = read("title,company,label,risk\nRising costs hit ING,ing,negative,Financial\n")
    assert (row.span, row.risk) == ((17, 20), "financial")
    assert read("text,company,label\nSlow and rude,Acme,negative\n")[0].span is None
    assert "Only 0 of 1 texts name their company" in caplog.text


def test_entities_and_their_way_back_to_a_file(read):
    entities = [{"start": 0, "end": 1, "label": "positive"}, {"start": 8, "end": 9, "label": "negative"}]
    line = {
        "text": "A beats B",
        "label": "neutral",
        "entities": entities,
        "risk": "legal",
        "gravity": "grave",
    }
    rows = read(json.dumps(line), "rows.jsonl")
    assert rows == [
        Labelled("A beats B", "neutral"),
        Labelled("A beats B", "positive", (0, 1)),
        Labelled("A beats B", "negative", (8, 9), "legal", "grave"),
    ]
    assert read("\n".join(json.dumps(as_record(row)) for row in rows), "again.jsonl") == rows


_SPELLINGS = ["café {}", "CAFE {}", " Café, {}!", "cafe\u0301  {}."]
_ROWS = st.lists(
    st.builds(
        lambda number, spelled, label, part: Labelled(
            spelled.format(number), label, rating=number, part=part
        ),
        st.integers(0, 25),
        st.sampled_from(_SPELLINGS),
        st.sampled_from(LABELS),
        st.sampled_from([None, None, None, "train", "dev", "test"]),
    ),
    max_size=60,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_ROWS, st.integers(0, 5))
def test_duplicates_never_cross(rows, seed):
    for parts in (split(rows, 0.2, 0.2, seed), folds(rows, 4, seed)):
        texts = [{row.rating for row in part} for part in parts]
        assert sum(map(len, texts)) == len(set().union(*texts)) == len({row.rating for row in rows})
    assert {row for row in rows if row.part == "test"} <= set(split(rows, seed=seed).test)


def test_the_split_follows_the_seed_and_spreads_each_label():
    rows = [Labelled(f"text {i}", "negative" if i < 20 else "positive") for i in range(100)]
    parts = split(rows, 0.1, 0.2, seed=1)
    assert [sum(row.label == "negative" for row in part) for part in parts] == [14, 2, 4]
    assert split(rows[::-1], 0.1, 0.2, seed=1) == parts != split(rows, 0.1, 0.2, seed=2)
    assert sorted(row.label for row in balanced(rows)) == ["negative"] * 20 + ["positive"] * 20


def test_a_correction_overrules_its_row_and_is_never_held_out():
    rows = [Labelled(f"A does {i}", "positive", (0, 1)) for i in range(20)]
    corrections = [Labelled(row.text, "negative", row.span) for row in rows]
    parts = parts_of(rows, corrections, 0.2, 0.2, balance=False, seed=0)
    assert ([row.label for row in parts.train], parts.dev, parts.test) == (["negative"] * 20, [], [])
