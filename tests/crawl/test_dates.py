from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane.dates import day_first_of, is_ambiguous, parse_date

AMSTERDAM = ZoneInfo("Europe/Amsterdam")


@pytest.mark.parametrize(
    "text",
    [
        "di, 10 mrt 2026 09:15:00 +0100",
        "di., 10 mrt. 2026 09:15:00 +01:00",
        "Dinsdag 10 maart 2026 om 09:15 uur",
        "dinsdag, 10 maart, 2026 - 09:15",
        "10 maart 2026, 9.15 uur",
        "10 maart 2026 9u15",
        "mar., 10 mars 2026 09:15:00 CET",
        "le 10 mars 2026 à 9h15",
        "Publié le mardi 10 mars 2026 à 09:15 (heure de Paris)",
        "Geplaatst op: 10 mrt. '26 09:15",
        "Reviewed on March 10, 2026 9:15",
        "Tue, 10 Mar 2026 09:15:00 CET (Central European Time)",
        "Tue, 10 Mar 2026 09:15:00 CET+0100",
        "Tue, 10 March 2026 9:15:00 W. Europe Standard Time",
        "2026-03-10T09:15:00+01:00Z",
        "Tue, 10 Mar 26 09:15 MET",
        "Tue, 10 Mar 2026 09:15:00 Europe/Paris",
        "Tue, 10 Mar 2026 04:15:00 ET",
        "Tue Mar 10 2026 09:15:00 GMT+0100 (Central European Standard Time)",
        "Tue Mar 10 08:15:00 +0000 2026",
        "March 10th, 2026 at 9:15 AM",
        "Di, 10 März 2026 09:15:00 +0100",
        "10-03-2026 09:15",
        "10.3.26 9:15",
        "10-Mar-2026 09:15",
        "2026/03/10 09:15:00",
        "2026-03-10 08:15:00 UTC",
        "2026-03-10T09:15:00CET",
        " 2026-03-10T08:15Z\n",
        "1773130500",
        "1773130500000",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_date(text, "nl", AMSTERDAM) == datetime(2026, 3, 10, 8, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "unknown", "0000-00-00 00:00:00", "31/02/2026", "yesterday", "12", "maart 2026", "1" * 500]
)
def test_junk_is_no_date(text):
    assert parse_date(text, "nl") is None


def test_the_order_of_digits():
    assert parse_date("07/04/2026", "fr").month == 4
    assert parse_date("07/04/2026", "en").month == 7
    assert parse_date("07/04/2026", "en-GB").month == 4
    assert parse_date("07/04/2026", day_first=False).month == 7
    assert parse_date("04/25/2026", "nl").day == parse_date("25/04/2026", "en").day == 25
    texts = ["07/04/2026", "25/04/2026", "04/25/2026", "04/04/2026", "2026-04-07"]
    assert [is_ambiguous(text) for text in texts] == [True, False, False, False, False]
    assert [day_first_of(text) for text in texts] == [None, True, False, None, None]


@settings(derandomize=True, deadline=None)
@given(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)), st.integers(-48, 48))
def test_standard_forms_round_trip(naive, quarters):
    when = naive.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_date(format_datetime(when)) == parse_date(when.isoformat()) == when


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["10", "99", "9999", "0000", "mrt", "-", "/", ":", " ", "+", "T", "A/B", "²"]))
)
def test_no_text_raises(parts):
    when = parse_date("".join(parts))
    assert when is None or when.tzinfo is UTC
