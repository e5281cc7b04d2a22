from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from newsvane.errors import NewsvaneError
from newsvane.records import Headline, Review, encode
from newsvane.tables import Reading
from tests.support.files import read_records

MARCH_2 = datetime(2024, 3, 2, tzinfo=UTC)


def read(tmp_path, column, *cells, **reading):
    path = tmp_path / "rows.csv"
    path.write_text(f"text;{column}\n" + "".join(f"Bien;{cell}\n" for cell in cells))
    return list(read_records(path, Reading(**reading)))


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-02", "2024-03-02T01:00:00+0100", "2024/03/02", "02.03.2024", "2 maart 2024", "45353"),
        *("1709337600", "1709337600000", "20240302", "Sat, 02 Mar 2024 00:00:00 GMT"),
    ],
)
def test_dates_in_any_clear_spelling(tmp_path, cell):
    assert read(tmp_path, "published", cell)[0].published_at == MARCH_2


def test_the_order_of_day_and_month_is_learned_or_asked_for(tmp_path):
    assert read(tmp_path, "date", "02/03/2024", "15/03/2024")[0].published_at == MARCH_2
    assert read(tmp_path, "date", "3/2/2024", "3/15/2024")[0].published_at == MARCH_2
    assert read(tmp_path, "date", "3/2/2024", dates="month-first")[0].published_at == MARCH_2
    with pytest.raises(NewsvaneError, match=r"row 2 .*'02/03/2024'.*--dates"):
        read(tmp_path, "date", "02/03/2024")
    with pytest.raises(NewsvaneError, match=r"row 3 .*another order"):
        read(tmp_path, "date", "15/03/2024", "03/15/2024")


@pytest.mark.parametrize("cell", ["yesterday", "2024-13-45", "0001-01-01", "12"])
def test_what_is_no_date_is_refused(tmp_path, cell):
    with pytest.raises(NewsvaneError, match="is not a date"):
        read(tmp_path, "published", cell)


def test_a_time_without_a_zone_takes_the_one_given(tmp_path):
    (record,) = read(tmp_path, "published", "2024-03-02 01:00", zone=ZoneInfo("Europe/Paris"))
    assert record.published_at == MARCH_2


def test_ratings_make_reviews(tmp_path):
    reviews = read(tmp_path, "rating", "", "4,5", "8/10", "n/a")
    assert [(r.rating, r.rating_max) for r in reviews] == [(None, None), (4.5, None), (8, 10), (None, None)]
    assert read(tmp_path, "rating", "Buy", kind="headlines") == [Headline(title="Bien")]
    assert read(tmp_path, "subject", "Belvix", kind="reviews") == [Review(text="Bien", subject="Belvix")]
    with pytest.raises(NewsvaneError, match="'inf', which is not a number"):
        read(tmp_path, "rating", "inf")


def test_a_row_in_the_topics_format_reads_as_the_worker_reads_it(tmp_path):
    record = Headline(title=" Bien ", id="7", published_at=MARCH_2, keywords=("a, b",), backfill=True)
    (tmp_path / "rows.jsonl").write_bytes(encode(record) + b'\n{"text": "x", "date": "2024-03-02T01:00:00"}')
    exact, local = read_records(tmp_path / "rows.jsonl", Reading(zone=ZoneInfo("Europe/Paris")))
    assert (exact, local.published_at) == (record, MARCH_2)
