"""From a headline on its topic to the webhook: python -m benchmarks.alert_latency [--data DATA]

A worker, an alerter and a notifier run as processes on real Kafka and Redis, with 200 companies and no daily
cap. Each headline is timed from when it was due to be sent, so a stall counts against all that it delays.
"""

import argparse
import asyncio
import gc
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from benchmarks.pipeline.corpus import Corpus
from newsvane.kafka.topics import admin_client, ensure_topics, group_lag
from newsvane.kafka.writer import open_writer
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.redis import LocalRedis
from tests.support import Servers, eventually, make_settings, start_role
from tests.support.configs import configure
from tests.support.receivers import SECRET, WebhookReceiver
from tests.support.servers import remove_data

COMPANIES = 200
LINGER = 0.005
WARM_UP = 8  # Seconds, in which a new broker compiles its code.
GROUPS = {"worker": "headlines", "alerter": "mentions", "notifier.webhook": "alerts"}


async def send(settings, messages, rate):
    """Sends whatever is due, again and again, as a producer would. Returns when each was due, by id."""
    async with open_writer(settings) as writer:
        started, sent = time.time(), 0
        while sent < len(messages):
            await asyncio.sleep(LINGER)
            due = int((time.time() - started) * rate) + 1
            await writer.send({settings.kafka.topic("headlines"): messages[sent:due]})
            sent = due
    return {key.decode(): started + number / rate for number, (key, _) in enumerate(messages)}


def drain(settings):
    kafka = settings.kafka
    with admin_client(settings, "measure the lag", timeout=60) as admin:
        for group, topic in GROUPS.items():
            eventually(lambda g=group, t=topic: not group_lag(admin, kafka.group(g), [kafka.topic(t)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--rate", type=int, default=1000, help="headlines a second")
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    corpus, rate = Corpus(options.data), options.rate
    messages = corpus.messages(rate * (WARM_UP + options.seconds), days=0)
    gc.freeze()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = Servers(
            os.environ.get("NEWSVANE_TEST_KAFKA")
            or stack.enter_context(LocalKafka(folder / "kafka")).address,
            os.environ.get("NEWSVANE_TEST_REDIS") or stack.enter_context(LocalRedis(folder / "redis")).url,
        )
        hook = stack.enter_context(WebhookReceiver())
        alerts = {"webhook": hook.url, "webhook_secret": SECRET, "daily_cap": 0}
        settings = make_settings(servers, folder / "home", kafka={"max_partitions": 24}, alerts=alerts)
        ensure_topics(settings)
        stack.callback(remove_data, settings)
        configure(settings, corpus.companies(COMPANIES))
        names = [group.partition(".")[0] for group in GROUPS]
        roles = {name: start_role(settings, name) for name in names}
        for role in roles.values():
            stack.callback(role.kill)
        eventually(lambda: all("Ready" in role.output for role in roles.values()))

        def cpu():
            return np.array([sum(psutil.Process(role.pid).cpu_times()[:2]) for role in roles.values()])

        asyncio.run(send(settings, messages[: rate * WARM_UP], rate))
        drain(settings)
        before = cpu()
        due = asyncio.run(send(settings, messages[rate * WARM_UP :], rate))
        drain(settings)
        loads = (cpu() - before) / options.seconds

    articles = [(call.json["data"].get("article"), call.time) for call in hook.calls]
    delays = [1000 * (received - due[article]) for article, received in articles if article in due]
    p50, p99, most = np.percentile(delays, [50, 99, 100])
    print(f"{len(due):,} headlines at {rate:,} a second raised {len(delays):,} alerts.")
    print(f"Topic to webhook: p50 {p50:.0f} ms, p99 {p99:.0f} ms, at most {most:.0f} ms.")
    print("Share of a core:", ", ".join(f"{n} {load:.0%}" for n, load in zip(names, loads, strict=True)))


if __name__ == "__main__":
    main()
