import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from newsvane.errors import NewsvaneError
from newsvane.tables import lines, read_inputs
from tests.support.files import read_records

CLEAN = [("Belvix, Néo fall", "Echo"), ('Dorna says "no"', "Post")]
JSON = [json.dumps({"text": title, "source": source, "label": "x"}) for title, source in CLEAN]
CSV = 'title,source\n"Belvix, Néo fall",Echo\n"Dorna says ""no""",Post\n'
SAVED = {
    "clean.csv": CSV,
    "no-extension": CSV,
    "excel.csv": '\ufeffsep=;\r\nTitel;Bron;\r\nBelvix, Néo fall;Echo;\r\n;;\r\nDorna says "no";Post;\r\n',
    "mac.CSV": CSV.replace("\n", "\r"),
    "tabs.txt": ' Source \tHeadline\nEcho\tBelvix, Néo fall\n  \nPost\tDorna says "no"',
    "titled.csv": "Title,My export\n\n" + CSV,
    "titled-pipe": "My export\n\n" + CSV,
    "joined.csv": CSV.replace("Echo\n", "Echo\ntitle,source\n"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "rows.jsonl": "// exported\n" + "\n\n".join(JSON),
    "array.json": json.dumps([json.loads(line) for line in JSON], indent=2),
}


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def outcomes(path):
    return [
        each.problem or getattr(each.record, "title", None) or each.record.text
        for batch in read_inputs(path)
        for each in batch
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name, pack):
    path = saved(tmp_path, name, pack(SAVED[name].encode()))
    assert [(each.title, each.source) for each in read_records(path)] == CLEAN


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["Export"],
        [],
        ["ID", "Titre", "Date"],
        [7.0, "Belvix chute", datetime(2024, 3, 2, 9, 30)],
        [],
    ):
        sheet.append(row)
    book.save(tmp_path / "news.xlsx")
    (record,) = read_records(tmp_path / "news.xlsx")
    assert (record.id, record.title) == ("7", "Belvix chute")
    assert record.published_at == datetime(2024, 3, 2, 9, 30, tzinfo=UTC)


def test_plain_lines_stay_whole(tmp_path):
    titles = ["[Video] Belvix, Dorna; and | more", "Title", '"Enough," says chief', "#tag {x}", "a\u2028b"]
    assert outcomes(saved(tmp_path, "news.txt", "\n".join(titles))) == titles


def test_commas_and_quotes_are_text_under_a_lone_header(tmp_path):
    path = saved(tmp_path, "news.csv", 'title\nBelvix, Dorna fall\n"Enough" says chief\n"One, two"\n')
    assert outcomes(path) == ["Belvix, Dorna fall", '"Enough" says chief', "One, two"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'title,url\nOne,u\n"Open,u\nTwo,u\n', "row 3 has a double quote"),
        ("a.csv", "title,url\nOne,u\nBelvix, Dorna,u\nTwo,u\n", "row 3 has 3 cells"),
        ("a.csv", "title,url\nOne,u\n,u\nTwo,u\n", "row 3 has no title"),
        ("a.csv", b"title,url\nOne,u\nN\xe9o,u\nTwo,u\n", "row 3 is not UTF-8"),
        ("a.csv", "title,rating\nOne,4\nTotal,9\nTwo,5\n", "row 3 looks like a row of totals"),
        ("a.txt", b"One\nN\xe9o\nTwo\n", "row 2 is not UTF-8"),
        ("a.txt", "One\n" + "x" * 3000 + "\nTwo", "row 2 is refused: The title is too long"),
        ("a.jsonl", '{"title": "One"}\n{"title": \n{"title": "Two"}', "row 2 is not one JSON object"),
        ("a.jsonl", '{"title": "One"}\n' + "[" * 99_999 + '\n{"title": "Two"}', "row 2 is not one JSON"),
        ("a.jsonl", '{"title": "One"}\n{"title": ["x"]}\n{"title": "Two"}', "row 2 has the title"),
        (
            "a",
            '{"title":"One"}\n{"text":"x","entities":[{"start":0,"end":5}]}\n{"title":"Two"}',
            "row 2 has an",
        ),
    ],
    ids=range(11),
)
def test_a_bad_row_is_named_and_spoils_no_other(tmp_path, name, content, cause):
    first, problem, last = outcomes(saved(tmp_path, name, content))
    assert (first, last) == ("One", "Two")
    assert problem.startswith(cause)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "kopje,url\nOne,u\n", 'no column is headed "title" or "text". The first row has \'kopje\''),
        ("pipe", "url,source\nu,Echo\n", "no column is headed"),
        ("a.csv", "", "empty"),
        ("a.csv", "title\nOne\n".encode("utf-16"), "not UTF-8"),
        ("a.xlsx", b"PK\x03\x04broken", "not a readable xlsx"),
        ("a.gz", gzip.compress(b"One\n" * 99)[:-12], "Cannot read"),
        ("a.gz", gzip.compress(b"x" * (lines.MAX_LINE + 9)), "line 1 is longer than 16 MB"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(NewsvaneError, match=cause):
        outcomes(saved(tmp_path, name, content))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text('aé😀 ,;"\r\n', max_size=12).map(lambda middle: f"x{middle}y"), max_size=8),
    st.integers(16, 40),
)
def test_rows_do_not_depend_on_where_the_blocks_end(tmp_path_factory, titles, size):
    rows = "".join('"{}",u\r\n'.format(title.replace('"', '""')) for title in titles)
    path = saved(tmp_path_factory.getbasetemp(), "blocks.csv", "title,url\r\n" + rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK", size)
        assert outcomes(path) == titles
