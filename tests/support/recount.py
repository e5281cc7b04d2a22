"""Recounts scored records from scratch, sharing no code with the product, to compare with Redis."""

import time
from collections import defaultdict
from datetime import datetime

from redis import Redis

STEPS = {"5m": (300, 3 * 3600), "1h": (3600, 31 * 86_400), "1d": (86_400, 32 * 86_400)}
COLUMNS = {"negative": 0, "neutral": 1, "positive": 2}


def latest(records):
    """Each id's record with the highest rev."""
    newest = {}
    for record in records:
        if record["id"] not in newest or record["rev"] > newest[record["id"]]["rev"]:
            newest[record["id"]] = record
    return newest


def recount(records):
    cells = defaultdict(lambda: [0, 0, 0, 0])
    for record in latest(records).values():
        when = int(datetime.fromisoformat(record["published_at"]).timestamp())
        lang = record["lang"] if record["lang"] in ("nl", "en", "fr") else "other"
        names = ("all", f"lang:{lang}", f"source:{record['source'] or 'unknown'}")
        scopes = [("mood", name, record) for name in names]
        scopes += [("companies", company["id"], company) for company in record["companies"]]
        for step, (seconds, _) in STEPS.items():
            for table, name, judged in scopes:
                cell = cells[table, step, when - when % seconds, name]
                cell[COLUMNS[judged["label"]]] += 1
                cell[3] += round(judged["score"] * 10_000)
    return cells


def redis_of(settings):
    return Redis.from_url(settings.redis.url.get_secret_value())


def stored(settings, kind="headlines"):
    cells = {}
    with redis_of(settings) as redis:
        keys = list(redis.scan_iter(f"{{{settings.redis.namespace}}}:1:{kind}:*:[15][mhd]:*", count=50_000))
        pipe = redis.pipeline()
        for key in keys:
            pipe.hgetall(key)
        for key, fields in zip(keys, pipe.execute(), strict=True):
            table, step, start = key.decode().split(":")[-3:]
            for name, value in fields.items():
                if any(cell := [int(number) for number in value.split()]):
                    cells[table, step, int(start), name.decode()] = cell
    return cells


def differences(settings, records, kind="headlines"):
    """The buckets where Redis and the recount disagree, apart from those that expire about now."""
    expected, found, soon = recount(records), stored(settings, kind), time.time() + 600
    return {
        key: (expected.get(key), found.get(key))
        for key in expected.keys() | found.keys()
        if key[2] + STEPS[key[1]][1] > soon and expected.get(key) != found.get(key)
    }
