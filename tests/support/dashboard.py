"""A running `serve`, and history for it to show."""

import asyncio
import re

import httpx

from newsvane.records import ScoredHeadline
from newsvane.store.alerts import queue_alerts, queue_decisions
from newsvane.store.connection import open_store
from newsvane.store.counts import count
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.policy import Policy
from tests.support.commands import start_role
from tests.support.waiting import eventually

_BATCH = 2000


class Web(httpx.Client):
    """A client of its own `serve`. Paths without a leading slash are under /api/v1."""

    def __init__(self, settings, *args, ready=True):
        self.settings = settings
        self.role = start_role(settings, "serve", "--port", "0", *args)
        eventually(lambda: "Listening on" in self.role.output or not self.role.running)
        assert self.role.running, self.role.output
        self.url = "http://127.0.0.1:" + re.search(r"Listening on http://\S+:(\d+)", self.role.output)[1]
        super().__init__(trust_env=False, timeout=60)
        eventually(lambda: self.get("/healthz" if ready else "/livez").is_success)

    def build_request(self, method, url, **options):
        return super().build_request(
            method, self.url + ("" if url[0] == "/" else "/api/v1/") + url, **options
        )

    def items(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()["items"]


def as_scored(mention, **changes):
    """The scored headline that this mention came from."""
    shared = ("id", "rev", "title", "url", "source", "lang", "published_at", "fetched_at", "model")
    verdict = mention.company
    tone = {"label": verdict.label, "score": verdict.score, "probabilities": verdict.probabilities}
    return ScoredHeadline(
        **{name: getattr(mention, name) for name in shared} | tone | {"companies": (verdict,)} | changes
    )


def store_history(settings, mentions, scored=None):
    """Leaves in Redis what a worker and an alerter would have, and returns the decisions."""
    in_time = sorted(mentions, key=lambda mention: mention.fetched_at)
    decisions = list(backtest(in_time, Policy(settings.alerts)))
    for decision, mention in zip(decisions, in_time, strict=True):
        decision.mention = mention  # A backtest numbers the revs anew.
    store_decisions(settings, decisions, list(map(as_scored, in_time)) if scored is None else scored)
    return decisions


def store_decisions(settings, decisions, scored):
    async def write():
        async with open_store(settings) as store:
            for start in range(0, max(len(decisions), len(scored)), _BATCH):
                pipe, batch = store.redis.pipeline(), decisions[start : start + _BATCH]
                count(store, pipe, "headlines", scored[start : start + _BATCH])
                queue_decisions(store, pipe, batch)
                queue_alerts(store, pipe, [alert for decision in batch for alert in decision.alerts])
                await pipe.execute()

    asyncio.run(write())
