"""The alerter and the notifier as processes, on real Kafka, Redis, HTTP and SMTP."""

import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from redis import Redis
from standardwebhooks import Webhook

from newsvane.config.entries import Company, key_of
from newsvane.store.alerts import read_alerts, read_deliveries, read_events
from newsvane.store.connection import open_store
from newsvane.store.health import SourceHealth, write_health
from tests.alerts.crashing import evict
from tests.support import consume, eventually, produce, run_cli, start_role, with_values
from tests.support.commands import environment
from tests.support.mentions import EVENTS, mention
from tests.support.receivers import SECRET, MailReceiver, WebhookReceiver

ENV = {"HOOK_SECRET": SECRET}
ROOT = Path(__file__).parents[2]


def send(settings, *mentions):
    produce(settings, "mentions", mentions, key=lambda m: m.company.id.encode())


def in_store(settings, reader, *args):
    async def run():
        async with open_store(settings) as store:
            return await reader(store, *args)

    return asyncio.run(run())


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.timeout(600)
def test_every_alert_arrives_through_faults_and_a_kill_at_each_step(settings):
    now = datetime.now(UTC)
    with WebhookReceiver() as hook, WebhookReceiver(answer=503) as dead, MailReceiver() as mail:
        destinations = [
            {"name": "hook", "webhook": hook.url, "secret": "${HOOK_SECRET}", "timeout": 60},
            {"name": "dead", "webhook": dead.url},
            {"name": "mail", "url": mail.url},
        ]
        settings = with_values(settings, alerts={"destinations": destinations, "digest": "off"})
        produce(settings, "config", [Company(id="acme", name="Acme")], key=key_of)
        first = mention(EVENTS[0], start=now, url="https://courier.example/kettles", id="own-id")
        send(settings, first, mention(EVENTS[0], start=now, source="gazette.example"))
        crashes = [sys.executable, "-m", "tests.alerts.crashing"]
        subprocess.run(crashes, env=environment(settings, ENV), cwd=ROOT, check=True)

        start_role(settings, "alerter")
        notifier = start_role(settings, "notifier", env=ENV)
        eventually(lambda: hook.accepted and mail.messages and consume(settings, "alerts", 3))
        send(settings, mention(EVENTS[1], start=now))
        eventually(lambda: hook.accepted[-1]["data"]["title"] == EVENTS[1] and EVENTS[1] in mail.texts[-1])
        hook.script.extend([500, "drop", (429, {"retry-after": "2"}), "hang"])
        mail.refusals = 1
        send(settings, mention(EVENTS[2], start=now))
        eventually(lambda: hook.calls[-1].answer == "hang" and EVENTS[2] in mail.texts[-1])
        assert hook.calls[-1].time - hook.calls[-2].time >= 2
        notifier.kill()  # While the alert is on the wire.
        evict(settings, "notifier")
        again = start_role(settings, "notifier", env=ENV)
        eventually(lambda: {call["data"]["title"] for call in hook.accepted} == set(EVENTS[:3]))

        ids = {alert["title"]: alert["id"] for alert in consume(settings, "alerts", 5)}
        assert len({alert["id"] for alert in consume(settings, "alerts")}) == 3
        for call in hook.calls:
            body = Webhook(SECRET).verify(call.body, call.headers)
            assert call.headers["webhook-id"] == body["data"]["id"] == ids[body["data"]["title"]]
        assert {text.split()[-1] for text in mail.texts} == set(ids.values())
        assert {call.json["id"] for call in dead.calls} == {ids[EVENTS[0]]}

        eventually(
            lambda: not any(one.error for one in in_store(settings, read_deliveries) if one.name != "dead")
        )
        health = run_cli(settings, "notify")
        assert {line["name"]: line["error"] for line in lines(health)} == {
            "hook": None,
            "mail": None,
            "dead": "It answered 503 Service Unavailable",
        }
        for secret in ("s3cret", SECRET[6:]):
            assert secret not in notifier.output + again.output + health.stdout

    # An emptied Redis fills again, with no new alert and no old event.
    written = len(consume(settings, "alerts"))
    with Redis.from_url(settings.redis.url.get_secret_value()) as redis:
        redis.unlink(*redis.keys(f"{{{settings.redis.namespace}*"))
    eventually(lambda: sorted(alert.outlets for alert in in_store(settings, read_alerts).items) == [1, 1, 2])
    assert in_store(settings, read_events, "0") == []
    assert len(consume(settings, "alerts")) == written

    failing = SourceHealth(url="http://127.0.0.1/feed", name="Courier", failures=9, last_poll=now)
    in_store(settings, write_health, [failing])

    (told,) = lines(run_cli(settings, "why", "http://www.courier.example/kettles?utm_source=x"))
    assert (told["decision"], told["reason"], told["alert"]) == ("alert", "alerted", ids[EVENTS[0]])

    (mute,) = lines(run_cli(settings, "mute", "ACME", "--for", "2h"))
    assert mute["company"] == "acme"
    send(settings, mention(EVENTS[3], start=now, gravity="grave"))
    eventually(lambda: consume(settings, "decisions")[-1]["reason"] == "muted")

    stored = lines(run_cli(settings, "backtest"))
    assert {alert["id"] for alert in stored} > set(ids.values())  # The same ids, and no mute.
    eventually(lambda: consume(settings, "alerts")[-1]["title"] == "The source Courier has gone silent")
