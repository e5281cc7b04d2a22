"""What is kept of decisions, and the commands' work on it. No role runs."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from newsvane import Scorer, Watchlist
from newsvane.errors import NewsvaneError
from newsvane.store.alerts import queue_alerts, queue_decisions, read_alerts, read_article, read_events
from newsvane.store.connection import open_store
from newsvane_services.decisions.history import of_topics
from newsvane_services.decisions.muting import change_mutes
from newsvane_services.decisions.why import explain_article
from newsvane_streams.alerter.decider import take
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy
from tests.support import produce
from tests.support.configs import watch
from tests.support.mentions import EVENTS, mention


def decided(settings, *mentions):
    memory = Memory()
    return [take(one, memory, Policy(settings.alerts)) for one in mentions]


async def keep(store, decisions):
    pipe = store.redis.pipeline()
    queue_decisions(store, pipe, decisions)
    queue_alerts(store, pipe, [alert for decision in decisions for alert in decision.alerts])
    await pipe.execute()


def test_an_alert_stays_the_answer_through_repeats_and_rescores_in_any_order(settings):
    versions = [{"rev": 1}, {"rev": 2}, {"rev": 3, "backfill": True, "score": 0}]

    async def check():
        async with open_store(settings) as store:
            for number, order in enumerate(permutations(range(3))):
                decisions = decided(settings, *(mention(EVENTS[0], id=str(number), **v) for v in versions))
                await keep(store, [decisions[at] for at in order * 2])
                (kept,) = await read_article(store, str(number))
                assert (kept.reason, kept.mention.company.label) == ("alerted", "neutral")
            events = await read_events(store, "0")
            assert (await read_alerts(store)).total == sum(event.kind == "alert" for event in events) == 6

    asyncio.run(check())


def test_why_and_mute(settings):
    watch(settings, "Acme")
    (decision,) = decided(settings, mention(EVENTS[0], url="https://courier.example/kettles"))
    hour = timedelta(hours=1)

    async def check():
        async with open_store(settings) as store:
            await keep(store, [decision])
        for asked in ("courier.example/kettles", decision.mention.id, decision.alerts[0].id):
            assert [line.reason for line in await explain_article(settings, asked)] == ["alerted"]
        with pytest.raises(NewsvaneError, match="No source carried it"):
            await explain_article(settings, "https://courier.example/other")

        (mute,) = await change_mutes(settings, "acme", decision.story, hour)
        assert await change_mutes(settings, None, None, hour) == [mute] and mute.story == decision.story
        assert await change_mutes(settings, "Acme", decision.story, None) == []
        mistakes = [
            ("Acme", "x", hour, "no story"),
            ("Acne", None, hour, "not on"),
            ("Acme", None, None, "not muted"),
        ]
        for *asked, message in mistakes:
            with pytest.raises(NewsvaneError, match=message):
                await change_mutes(settings, *asked)

    asyncio.run(check())


def test_the_stored_headlines_can_be_tried_on_another_watchlist(settings):
    produce(settings, "scored.headlines", Scorer().score(["Rain on Friday", "Zorvex recalls kettles"]) * 2)
    watchlist = Watchlist(["Zorvex"])
    (found,) = asyncio.run(of_topics(settings, Scorer(watchlist), watchlist, 1)).mentions
    assert found.company.name == "Zorvex" and datetime.now(UTC) - found.fetched_at < timedelta(hours=1)
