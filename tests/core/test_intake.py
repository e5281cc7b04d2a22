from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.json import Decoder

from newsvane.errors import FormatError
from newsvane.identity import headline_id, rev_origin, rev_scoring, review_id, split_rev
from newsvane.intake import MAX_RECORD, decode_input, stamp
from newsvane.records import Dead, Headline, Reader, Review

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
NOW_MS = int(NOW.timestamp() * 1000)
quick = settings(derandomize=True, deadline=None, max_examples=150)


def test_ids_are_a_stored_format():
    assert (
        headline_id(Headline(title="Zorvex fined", url="https://news.example.org/a1"))
        == "08fa33d8c7f7891e4246"
    )
    assert (
        headline_id(Headline(title="Zorvex fined", source="Wire", published_at=NOW)) == "9f821cca06a8da301271"
    )
    assert review_id(Review(text="Slow.", subject="Zorvex")) == "1b8ce02fedd356906fa2"


def test_the_producers_id_wins_then_the_address():
    assert headline_id(Headline(title="a", id="mine", url="https://example.org/a")) == "mine"
    first = Headline(title="Probed", url="https://www.example.org/a/?utm_source=x&p=1#top")
    assert headline_id(first) == headline_id(Headline(title="Fined", url="http://example.org/a?p=1"))
    assert headline_id(first) != headline_id(Headline(title="Probed", url="http://example.org/a?p=2"))


def test_a_sites_root_and_a_review_page_are_no_identity():
    assert len({headline_id(Headline(title=t, url="https://example.org/")) for t in "ab"}) == 2
    assert len({review_id(Review(text=t, url="https://example.org/reviews")) for t in "ab"}) == 2


@quick
@given(*[st.tuples(*[st.integers(0, 2**44)] * 3, st.integers(0, 999), st.integers(0, 2**31))] * 2)
def test_revs_sort_as_their_parts(a, b):
    rev_a, rev_b = (rev_origin(*parts[:4]) + rev_scoring(parts[4], "m") for parts in (a, b))
    assert (rev_a < rev_b) == (a < b)
    assert split_rev(rev_a) == (rev_origin(*a[:4]), a[4])


@pytest.mark.parametrize(
    ("published", "expected"),
    [
        (None, NOW),
        (NOW + timedelta(days=1), NOW),
        (datetime.fromisoformat("9999-12-31T23:59:59-05:00"), NOW),
        (datetime.fromisoformat("0001-01-01T00:00:00+01:00"), NOW),
        (datetime.fromisoformat("2026-03-10T09:15:00+01:00"), NOW - timedelta(hours=3, minutes=45)),
        (datetime(2026, 3, 10, 11), NOW - timedelta(hours=1)),
    ],
)
def test_times_are_utc_and_come_from_the_kafka_record(published, expected):
    _, _, published, fetched = stamp(Headline(title="a", published_at=published), NOW_MS)
    assert (published.isoformat(), fetched) == (expected.isoformat(), NOW)


def test_a_fetch_time_far_ahead_cannot_block_later_edits():
    wrong = stamp(Headline(title="a", fetched_at=NOW + timedelta(days=900)), NOW_MS)
    assert wrong[1] < stamp(Headline(title="a"), NOW_MS + 1)[1]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "empty"),
        (b"{oops", "Malformed JSON"),
        (b'{"title": "\xff"}', "Malformed JSON"),
        (b'{"x": ' + b"[" * 100_000, "Malformed JSON"),
        (b'{"title": 7}', "$.title"),
        (b"[]", "Expected `object`"),
        (b'{"title": " "}', "title is empty"),
        (b'{"title": "' + b"a" * 2001 + b'"}', "title is too long"),
        (b'{"title": "a", "schema": 2}', "format version 2"),
        (b" " * (MAX_RECORD + 1), "too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_input_gets_its_reason(value, reason):
    assert reason in decode_input(Decoder(Headline), value)


@quick
@given(st.binary(max_size=30), st.integers(0, 70))
def test_damaged_bytes_never_raise(junk, at):
    good = b'{"title": "Zorvex", "published_at": "2026-03-10T09:15:00+01:00", "url": "http://a/b"}'
    outcome = decode_input(Decoder(Headline), good[:at] + junk + good[at:])
    assert isinstance(outcome, str) or stamp(outcome, NOW_MS)[3] == NOW


def test_a_later_format_is_refused_by_name():
    with pytest.raises(FormatError, match="Dead record has format version 2"):
        Reader(Dead)(b'{"schema": 2, "why": "reshaped"}')
