import asyncio
import random
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from newsvane.errors import FormatError
from newsvane.identity import rev_origin, rev_scoring
from newsvane.records import Probabilities, ScoredHeadline, Verdict
from newsvane.store.connection import open_store
from newsvane.store.counts import MAX_SOURCES, count, current_revs
from newsvane.store.positions import Span, advance, close_gap, read_gap
from newsvane.store.windows import WINDOWS, last_buckets, read_series, read_windows, window_buckets
from tests.support import make_settings
from tests.support.recount import differences, redis_of, stored

NOW = datetime.now(UTC)
EVEN = Probabilities(0.3, 0.4, 0.3)
LABELS = ["negative", "neutral", "positive"]


@pytest.fixture
def settings(servers, tmp_path):
    return make_settings(servers, tmp_path)  # These tests need no topics.


def scored(id, version=0, age=timedelta(0), label="negative", score=-0.5, companies=(), **more):
    return ScoredHeadline(
        **{"lang": "nl", "source": "Wire"} | more,
        id=id,
        rev=rev_origin(int(NOW.timestamp() * 1000), version, 0, 0) + rev_scoring(0, "m"),
        published_at=NOW - age,
        fetched_at=NOW,
        model="m",
        title="t",
        label=label,
        score=score,
        probabilities=EVEN,
        companies=tuple(Verdict(name, name, 0, 1, label, score, EVEN) for name in companies),
    )


def with_store(settings, use):
    async def run():
        async with open_store(settings) as store:
            return await use(store)

    return asyncio.run(run())


def write(settings, *batches):
    async def use(store):
        for batch in batches:
            pipe = store.redis.pipeline()
            count(store, pipe, "headlines", batch)
            await pipe.execute()

    with_store(settings, use)


@pytest.mark.parametrize("seed", range(6))
def test_any_order_with_repeats_equals_a_recount(settings, seed):
    pick = random.Random(seed)
    records = [
        scored(
            f"id{pick.randrange(80)}",
            version,
            timedelta(minutes=pick.choice([2, 50, 600, 20_000, 43_000, 900_000]) * pick.random()),
            pick.choice(LABELS),
            round(pick.uniform(-1, 1), 4),
            pick.sample(["a", "b c", "é:1"], pick.randrange(3)),
            lang=pick.choice(["nl", "fr", "de"]),
            source=pick.choice([None, "One", "Two: 2"]),
        )
        for version in range(300)
    ]
    deliveries = pick.sample(records * 2, 600)
    write(settings, *(deliveries[start : start + 40] for start in range(0, 600, 40)))
    assert stored(settings)
    assert differences(settings, msgspec.to_builtins(records)) == {}


def test_a_batch_of_thousands_of_articles_and_cells_equals_a_recount(settings):
    pick = random.Random(0)
    records = [
        scored(
            f"id{pick.randrange(2500)}", version, companies=[f"c{version + n}" for n in range(version % 3)]
        )
        for version in range(5000)
    ]
    deliveries = pick.sample(records, len(records))
    write(settings, deliveries[:2001], deliveries[2001:])
    assert differences(settings, msgspec.to_builtins(records)) == {}


def test_windows_follow_publication(settings):
    ages = [
        timedelta(minutes=10),
        timedelta(hours=5),
        timedelta(days=3),
        timedelta(days=20),
        timedelta(days=40),
    ]
    write(settings, [scored(str(age), age=age, companies=["zorvex"]) for age in ages])
    for names in (None, ["zorvex"], ["zorvex", *map(str, range(60))]):
        windows = with_store(settings, lambda store, n=names: read_windows(store, "companies", NOW, names=n))
        assert [tally.negative for tally in windows["zorvex"].values()] == [1, 2, 3, 4]
        assert windows["zorvex"]["30d"].mean_score == -0.5
    assert windows["7"]["30d"].mean_score is None
    series = with_store(settings, lambda store: read_series(store, "mood", "1h", 24, NOW))
    assert series.names == ["all", "lang:nl", "source:Wire"]
    assert series.values[0].sum(axis=0).tolist() == [2, 0, 0, -1]
    assert series.values[0, -6, 0] == 1


@pytest.mark.parametrize("window", WINDOWS)
def test_whole_days_cover_the_same_hours(window):
    for hour in range(24):
        now = NOW.replace(hour=hour)
        covered = [
            start + 3600 * n
            for step, start in window_buckets(window, now)
            for n in range(24 if step == "1d" else 1)
        ]
        assert sorted(covered) == [start for _, start in last_buckets(*WINDOWS[window], now)]


def test_sources_are_capped_and_everything_expires(settings):
    write(
        settings,
        [scored(str(n), source=f"s{n}") for n in range(MAX_SOURCES + 5)],
        [scored("0", 1, source="new")],
    )
    mood = with_store(
        settings, lambda store: read_windows(store, "mood", NOW, names=["source:other", "source:s0"])
    )
    assert [windows["24h"].count for windows in mood.values()] == [6, 0]
    assert with_store(settings, lambda store: current_revs(store, "headlines", ["0", "x"])) == [
        scored("0", 1).rev,
        None,
    ]
    with redis_of(settings) as redis:
        pipe = redis.pipeline()
        for key in redis.keys(f"{{{settings.redis.namespace}}}:1:*"):
            pipe.ttl(key)
        assert min(pipe.execute()) > 0


def test_a_batch_beyond_the_stored_position_opens_a_gap(settings):
    async def use(store):
        async def step(start, end, close=None):
            pipe = store.redis.pipeline()
            advance(store, pipe, "view", [Span("topic", 0, start, end)])
            if close:
                close_gap(store, pipe, "view", close)
            await pipe.execute()
            return await read_gap(store, "view")

        empty = await step(0, 5)
        assert empty.since.year == 1970
        assert await step(5, 9, close=empty) is None
        assert await step(7, 9) is None
        lost = await step(12, 13)
        assert lost.since > NOW - timedelta(minutes=1)
        assert await step(20, 21, close=lost), "a second loss during the repair keeps the gap open"

    with_store(settings, use)


def test_another_format_is_refused_by_name(settings):
    with redis_of(settings) as redis:
        redis.set(f"{{{settings.redis.namespace}}}:format", 2, ex=60)
    with pytest.raises(FormatError, match=r"Redis .* has format version 2"):
        write(settings, [])
