import asyncio
import csv
import html
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane_services.web import charts
from newsvane_services.web.api.export import cell
from newsvane_services.web.pages.formats import marked, web_link
from newsvane_services.web.queries.companies import days_of_history
from newsvane_services.web.queries.paging import MAX_SEARCHED, filtered_page
from newsvane_services.web.queries.tallies import Point

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
counts = st.integers(0, 10**7)


@quick
@given(st.text('=+-@;,"\t\r\n a1'), st.sampled_from(",;\t"))
def test_no_cell_becomes_a_formula_whatever_the_separator(text, separator):
    file = io.StringIO(newline="")
    csv.writer(file).writerow(["first", cell(text), cell(text)])
    file.seek(0)
    cells = [each for row in csv.reader(file, delimiter=separator) for each in row]
    assert not any(each.lstrip().startswith(tuple("=+-@")) for each in cells)
    assert cell(text).replace("'", "") == text


def test_numbers_and_ordinary_text_stay_as_they_are():
    assert [cell(value) for value in (-0.5, "Q3 - a loss; again", None)] == [-0.5, "Q3 - a loss; again", None]


@quick
@given(st.text("<>&\"'a 😀"), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_marking_words_keeps_the_text_and_adds_no_other_markup(text, spans):
    plain = re.sub("</?mark>", "", str(marked(text, spans)))
    assert "<" not in plain
    assert html.unescape(plain) == text


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " javascript:x//http://", "data:text/html,x", "//a.example"]
)
def test_only_web_addresses_become_links(url):
    assert web_link(url) is None


@quick
@given(st.lists(st.tuples(counts, counts, counts), min_size=1, max_size=30))
def test_bars_fit_their_axis(rows):
    shape = charts.bars([Point(None, sum(row), *row, None) for row in rows])
    assert shape.below >= max(negative for negative, _, _ in rows)
    assert shape.above >= max(neutral + positive for _, neutral, positive in rows)
    assert 0 < shape.axis < 100


def test_stray_old_items_do_not_make_a_month_of_history():
    assert days_of_history([500] * 29) == 29
    assert days_of_history([2] * 27 + [500, 500]) < 2.5
    assert days_of_history([0] * 29) == 1


@quick
@given(st.integers(0, 6000), st.integers(1, 3000), st.integers(20, 1000))
def test_paging_finds_each_match_once_and_reads_a_bounded_number(total, every, limit):
    stored, found, cursor, read_now = list(range(total)), [], "0", []

    async def read(offset, size):
        read_now.extend(stored[offset : offset + size])
        return stored[offset : offset + size], total

    while cursor is not None:
        read_now.clear()
        page = asyncio.run(filtered_page(read, lambda item: item % every == 0, int(cursor), limit))
        assert len(page.items) <= limit
        assert len(read_now) < MAX_SEARCHED + 500
        found, cursor = found + page.items, page.next
    assert found == stored[::every]
