"""Compares what the topics and Redis hold with what the workload sent."""

from collections import defaultdict

from tests.chaos.workload import LATE
from tests.support import consume
from tests.support.recount import differences, latest, redis_of


def count_failures(settings, workload, late_is_watched=False):
    records = consume(settings, "scored.headlines", timeout=900)
    current = latest(records)
    found = {
        "ids are missing from the scored topic": workload.titles.keys() - current.keys(),
        "articles have an outdated title": [
            id for id, r in current.items() if r["title"] != workload.titles[id]
        ],
        "buckets differ from the recount": differences(settings, records),
        "articles lack the company added later": [
            id
            for id, r in current.items()
            if late_is_watched and r["title"].startswith(LATE) and not r["companies"]
        ],
    }
    dead = {(letter["partition"], letter["offset"]) for letter in consume(settings, "dead")}
    found["poison records are not on the dead topic"] = range(len(dead), workload.poison)
    return _described(found)


def alert_failures(settings, workload):
    alerts = consume(settings, "alerts")
    ids = defaultdict(set)
    for alert in alerts:
        if alert["kind"] == "story":
            ids[alert["company_id"], alert["title"]].add(alert["id"])
    expected = [(company, workload.titles[id]) for company, id in workload.victims.items()]
    with redis_of(settings) as redis:
        gaps = redis.keys(f"{{{settings.redis.namespace}}}:1:gap:*")
    return _described(
        {
            "expected alerts are missing": [key for key in expected if not ids[key]],
            "alerts have more than one id": [key for key in expected if len(ids[key]) > 1],
            "views of Redis are still being repaired": gaps,
        }
    )


def _described(found):
    return [f"{len(cases):,} {what}, such as {next(iter(cases))}" for what, cases in found.items() if cases]
