import base64
import json
import re
from datetime import UTC, datetime, timedelta

import httpx
import msgspec
import pytest

from newsvane.config.entries import Correction, correction_id
from newsvane.records import Mention
from tests.chaos.run import lag
from tests.support import consume, eventually, produce, run_cli, start_role
from tests.support.configs import configure, watch
from tests.support.recount import differences, latest, redis_of, stored

BAD = "Zorvex files for bankruptcy after fraud probe"


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def counted(settings, count, topic="scored.headlines"):
    """The scored topic, once it has `count` records and Redis equals their recount."""
    records = consume(settings, topic, count)
    eventually(lambda: differences(settings, records, topic.removeprefix("scored.")) == {})
    assert stored(settings, topic.removeprefix("scored."))
    return records


def empty_redis(settings):
    with redis_of(settings) as redis:
        redis.delete(*redis.keys(f"{{{settings.redis.namespace}}}:*"))


@pytest.fixture
def worker(settings):
    watch(settings, "Zorvex")
    return start_role(settings, "worker")


def probe(worker, path):
    return httpx.get(eventually(lambda: re.search(r"http://\S+", worker.output))[0] + path)


def test_inputs_are_scored_or_dead_with_their_reason(settings, worker):
    oversized = json.dumps({"title": "x" * 900_000}).encode()
    bad = [b"{oops", b'{"title": 7}', b'{"title": ""}', oversized]
    produce(settings, "headlines", [{"title": BAD}, *bad, {"title": "Kwelder boekt recordwinst"}], key=b"one")
    produce(settings, "reviews", [{"text": "Service déplorable, à fuir.", "rating": 1, "subject": "Zorvex"}])

    first, second = sorted(counted(settings, 2), key=lambda record: record["rev"])
    assert (first["schema"], first["title"], first["label"], first["lang"]) == (1, BAD, "negative", "en")
    assert first["published_at"] == first["fetched_at"] and first["published_at"].endswith("Z")
    assert second["companies"] == []
    (mention,) = consume(settings, "mentions", 1, raw=True)
    assert (mention.key, json.loads(mention.value)["company"]) == (b"zorvex", first["companies"][0])
    (review,) = counted(settings, 1, "scored.reviews")
    assert (review["rating"], review["companies"][0]["id"]) == (1, "zorvex")

    dead = consume(settings, "dead", 4)
    for letter, reason in zip(dead, ["Malformed", "title", "empty", "too large"], strict=True):
        assert reason in letter["reason"]
    assert [(d["topic"], d["offset"]) for d in dead] == [
        (settings.kafka.topic("headlines"), n) for n in (1, 2, 3, 4)
    ]
    assert [base64.b64decode(letter["value"]) for letter in dead] == [*bad[:3], oversized[: 256 * 1024]]
    assert (dead[3]["size"], dead[3]["truncated"]) == (len(oversized), True)

    eventually(
        lambda: (
            'newsvane_records_total{kind="headlines",outcome="dead"} 4.0' in probe(worker, "/metrics").text
        )
    )
    assert probe(worker, "/healthz").status_code == probe(worker, "/livez").status_code == 200
    assert "Sent 3 again. Left 1" in run_cli(settings, "dead", "replay").stderr
    assert len(consume(settings, "dead", 7)) == 7

    produce(settings, "headlines", [b"junk"] * 150)
    eventually(lambda: "dead letters" in probe(worker, "/healthz").json()["problems"])
    worker.stop()
    assert worker.process.returncode == 0
    assert "Traceback" not in worker.output
    assert lag(settings) == 0


def test_history_follows_edits_the_watchlist_corrections_and_a_lost_redis(settings, worker):
    article = {"url": "https://news.example.org/a1", "published_at": ago(hours=3)}
    edited = "Quillmark files for bankruptcy after fraud probe"
    produce(settings, "headlines", [article | {"title": edited, "fetched_at": ago(hours=1)}])
    produce(settings, "headlines", [article | {"title": BAD + " at Quillmark", "fetched_at": ago(hours=2)}])
    (current,) = latest(counted(settings, 2)).values()
    assert (current["title"], current["companies"]) == (edited, [])

    watch(settings, "Quillmark")
    (current,) = latest(counted(settings, 3)).values()
    assert (current["title"], current["backfill"], current["companies"][0]["label"]) == (
        edited,
        True,
        "negative",
    )

    (mention,) = [m for m in consume(settings, "mentions", 2) if m["backfill"]]
    correction = Correction(
        id=correction_id(mention["id"], "quillmark"),
        mention=msgspec.convert(mention, Mention),
        label="positive",
        at=datetime.now(UTC),
    )
    configure(settings, [correction])
    (current,) = latest(counted(settings, 4)).values()
    assert (current["companies"][0]["label"], current["companies"][0]["score"]) == ("positive", 1)

    assert "scored again" in run_cli(settings, "rescore").stderr
    (rescored,) = latest(counted(settings, 5)).values()
    assert rescored["rev"] > current["rev"] and rescored["companies"] == current["companies"]

    empty_redis(settings)
    counted(settings, 5)
    worker.stop()
    empty_redis(settings)
    run_cli(settings, "rebuild")
    assert len(counted(settings, 5)) == 5


def test_a_damaged_model_is_refused_at_the_start(settings, tmp_path):
    done = run_cli(settings, "worker", env={"NEWSVANE_MODEL": str(tmp_path)}, check=False)
    assert done.returncode and str(tmp_path) in done.stderr and "Traceback" not in done.stderr
