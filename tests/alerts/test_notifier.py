"""The notifier as a process: rates, absences, digests and the heartbeat."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

from newsvane.config.entries import Marker, key_of
from newsvane.records import encode
from newsvane.store.alerts.deliveries import DeliveryHealth, queue_delivery_health
from newsvane.store.connection import open_store
from newsvane.store.roles import LiveRole
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.mutes import new_mute
from newsvane_streams.alerter.policy import Policy
from tests.support import eventually, produce, start_role, with_values
from tests.support.mentions import EVENTS, alert, mention
from tests.support.receivers import WebhookReceiver


def write_redis(settings, queue):
    async def write():
        async with open_store(settings) as store:
            queue(store, pipe := store.redis.pipeline())
            await pipe.execute()

    asyncio.run(write())


def added_yesterday(settings, *names):
    at = datetime.now(UTC) - timedelta(days=1)
    produce(settings, "config", [Marker(id=f"destination:{name}", at=at) for name in names], key=key_of)


def received(hook, name):
    """Each message's type, with the titles in it."""
    bodies = [call.json for call in list(hook.calls) if call.path.endswith(f"/{name}")]
    entries = [
        [b["data"]] if b["type"] == "alert" else b["data"]["alerts"] + b["data"]["items"] for b in bodies
    ]
    return [(body["type"], [e["title"] for e in one]) for body, one in zip(bodies, entries, strict=True)]


def titles(*numbers):
    return [f"Acme trouble {number}" for number in numbers]


def test_bursts_and_absences_fold_and_drop_nothing(settings):
    names, now = ("rated", "crawled_late", "slept", "new"), datetime.now(UTC)
    added_yesterday(settings, *names[:3])
    slept = DeliveryHealth(name="slept", kind="webhook", seen_at=now - timedelta(days=2))
    write_redis(settings, lambda store, pipe: queue_delivery_health(store, pipe, slept))
    weekend = backtest([mention(EVENTS[0], start=now, age=40)], Policy(settings.alerts))
    produce(settings, "decisions", weekend)
    alerts = [alert(n, destinations=("rated", "new")) for n in range(30)]
    alerts += [alert(n, age=5 * (n < 43), destinations=("crawled_late",)) for n in range(40, 44)]
    produce(settings, "alerts", [*alerts, alert(50, age=5, destinations=("slept",))])

    with WebhookReceiver() as hook:
        destinations = [{"name": name, "webhook": f"{hook.url}/{name}", "per_minute": 5} for name in names]
        values = {"destinations": destinations, "digest": "off", "away_wait_seconds": 0.2}
        notifier = start_role(with_values(settings, alerts=values), "notifier", "--terminal")
        eventually(lambda: len(hook.calls) >= 4)
        produce(settings, "alerts", [alert(0, destinations=("rated",)), alert(60)])
        eventually(lambda: len(hook.calls) >= 8)
        eventually(lambda: "ALERT Acme: Acme trouble 60" in notifier.output)

    last = ("alert", titles(60))
    assert received(hook, "rated") == [("burst", titles(*range(30))), last]
    late = ("away", [*titles(40, 41, 42), EVENTS[0]])
    assert received(hook, "crawled_late") == [("alert", titles(43)), late, last]
    assert received(hook, "slept") == [("away", [*titles(50), EVENTS[0]]), last]
    assert received(hook, "new") == [last]


def test_digests_come_once_and_the_heartbeat_only_while_all_is_well(settings):
    names, now = ("full", "empty", "all_clear"), datetime.now(UTC)
    rules = [{"name": "mine", "destinations": "full"}]
    with WebhookReceiver() as hook, WebhookReceiver() as switch:
        destinations = [
            {"name": n, "webhook": f"{hook.url}/{n}", "all_clear": n == "all_clear"} for n in names
        ]
        settings = with_values(settings, alerts={"destinations": destinations, "rules": rules})
        news = [mention(title, start=now, gravity="minor") for title in EVENTS[:2]]
        decisions = list(backtest(news, Policy(settings.alerts)))
        produce(settings, "decisions", decisions)
        produce(settings, "config", [new_mute("acme", decisions[1].story, timedelta(hours=1))], key=key_of)
        added_yesterday(settings, *names)
        due = {"timezone": "UTC", "digest_at": f"{datetime.now(UTC) + timedelta(seconds=1):%H:%M:%S}"}
        settings = with_values(settings, alerts={**due, "heartbeat": switch.url, "heartbeat_seconds": 1})
        notifier = start_role(settings, "notifier")
        eventually(lambda: len(received(hook, "full")) == 1 and received(hook, "all_clear"))
        eventually(lambda: "No heartbeat: no worker process is ready" in notifier.output)
        assert not switch.calls
        notifier.stop()

        def beats():
            live = {n: encode(LiveRole(n, "", True, {}, time.time())) for n in ("worker", "alerter")}
            write_redis(settings, lambda store, pipe: pipe.hset(store.key("roles"), mapping=live))
            return switch.calls

        write_redis(settings, lambda store, pipe: pipe.delete(store.key("delivered", "full")))
        start_role(settings, "notifier")
        produce(settings, "alerts", [alert(1)])
        eventually(beats)
        eventually(lambda: all(("alert", titles(1)) in received(hook, name) for name in names))

    digests = [[stories for kind, stories in received(hook, name) if kind == "digest"] for name in names]
    assert digests[:2] == [[[EVENTS[0]]], []] and digests[2] and not any(digests[2])
