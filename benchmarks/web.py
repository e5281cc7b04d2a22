"""How fast the dashboard and the API answer: `python -m benchmarks.web`. It prints Markdown tables."""

import argparse
import asyncio
import multiprocessing
import random
import statistics
import time
import timeit
from collections import Counter
from pathlib import Path

import psutil
from msgspec.structs import replace

from benchmarks.pipeline.arena import Arena, cpu_seconds
from benchmarks.pipeline.corpus import Corpus
from newsvane.config.entries import Company
from newsvane.kafka.topics import ensure_topics
from newsvane.records import Review, encode
from newsvane.scorer import Scorer, mentions_of
from newsvane.store.connection import open_store
from newsvane.store.counts import count
from newsvane.store.health import SourceHealth, write_health
from newsvane.store.reviews import remember_reviews
from newsvane.watchlist import Watchlist
from newsvane_services.web.wire import MAX_BATCH
from newsvane_streams.alerter.decide import decide
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy
from tests.support import eventually, make_settings
from tests.support.configs import configure
from tests.support.dashboard import Web, store_decisions

PAGES = [
    "/", "/?q=zorvex1&sort=score", "/alerts", "/alerts?q=nothing", "/trends", "/trends?window=30d",
    "/watchlist", "/watchlist/{id}", "/sources", "/score?text={id}+cuts+{number}+jobs", "/companies/{id}",
    "/companies/{id}?window=30d&label=negative", "/thresholds/{id}?value=-0.{number}",
]  # fmt: skip
ROUTES = [
    "alerts", "alerts?company={id}", "companies", "companies/{id}", "series?company={id}",
    "mentions?company={id}&words=true", "stories?company={id}", "reviews?company={id}",
    "explain?text={id}+cuts+{number}+jobs", "why?article={article}",
    "trends?by=source&window=7d", "thresholds/{id}?value=-0.{number}", "mutes",
    "corrections", "status", "sources", "export/alerts.csv", "export/companies.csv",
    "export/mentions.csv?company={id}", "/healthz", "/metrics",
]  # fmt: skip
WRITES = [
    ("POST", "score", {"title": "{id} cuts {number} jobs"}),
    ("POST", "headlines", {"title": "{id} cuts {number} jobs"}),
    ("POST", "mutes", {"company": "{id}"}),
    ("POST", "corrections", {"article": "{article}", "company": "{id}", "label": "neutral"}),
    ("POST", "companies", {"name": "Newcomer {number}"}),
    ("PUT", "thresholds/{id}", {"value": -0.6}),
]
STREAMS, EVENTS_A_SECOND, OUTLETS = 50, 100, 200


def make_history(settings, corpus, companies, headlines):
    """Each headline names one company, and the company of rank n is named 1/n as often as the first."""
    watched = [Company(id=f"c{n}", name=f"Zorvex{n}", group=f"Group {n % 20}") for n in range(companies)]
    named = random.Random(0).choices(watched, [1 / rank for rank in range(1, companies + 1)], k=headlines)
    inputs = [
        replace(
            headline,
            title=f"{company.name}: {headline.title[:1900]}",
            source=f"outlet{number % OUTLETS}.example",
        )
        for number, (company, headline) in enumerate(
            zip(named, corpus.headlines(headlines, days=30), strict=True)
        )
    ]
    scorer, scored = Scorer(Watchlist(watched)), []
    for start in range(0, headlines, 4096):
        scored += scorer.headlines(inputs[start : start + 4096])
    reviews = [
        Review(text=each.title, subject=each.companies[0].name) for each in scored[:2000] if each.companies
    ]
    asyncio.run(store_the_rest(settings, scorer.reviews(reviews)))
    configure(settings, watched)
    decisions = decided(settings, [mention for each in scored for mention in mentions_of(each)])
    store_decisions(settings, decisions, scored)
    return decisions


def decided(settings, mentions):
    """By the real rules. The stories are given, three headlines each: grouping would take most of the run."""
    memory, policy, told, decisions = Memory(), Policy(settings.alerts), Counter(), []
    for mention in sorted(mentions, key=lambda mention: mention.fetched_at):
        company = mention.company.id
        told[company] += 1
        decisions.append(decide(mention, memory, policy, f"{company}-{told[company] // 3}"))
        memory.record(decisions[-1], policy)
    return decisions


async def store_the_rest(settings, reviews):
    async with open_store(settings) as store:
        pipe = store.redis.pipeline()
        count(store, pipe, "reviews", reviews)
        remember_reviews(store, pipe, reviews)
        await pipe.execute()
        names = [f"outlet{number}.example" for number in range(OUTLETS)]
        await write_health(
            store, [SourceHealth(url=f"https://{name}", name=name, state="ok") for name in names]
        )


def measure(web, servers, decisions, requests, method, path, body=None):
    """Milliseconds at p50 and p95, and of the servers' CPU. Busy companies are asked for the most."""
    pick, times, cpu = random.Random(path), [], cpu_seconds(servers)
    for number in pick.sample(range(10**5, 10**6), requests):
        mention = pick.choice(decisions[-len(decisions) // 10 :]).mention
        values = {"id": mention.company.id, "article": mention.id, "number": number}
        json = body and {key: v.format(**values) if isinstance(v, str) else v for key, v in body.items()}
        started = time.perf_counter()
        web.request(method, path.format(**values), json=json).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times), p95(times), 1000 * (cpu_seconds(servers) - cpu) / requests


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def score_rates(web, decisions):
    """Headlines a second through `Scorer` and through the API. Both have met the words before."""
    titles = [decision.mention.title for decision in decisions[:MAX_BATCH]]
    scorer = Scorer(Watchlist(Company(id=c["id"], name=c["name"]) for c in web.items("companies")))
    ways = lambda: scorer.score(titles), lambda: web.post("score", json=titles).raise_for_status()
    return [len(titles) / statistics.median(timeit.repeat(way, number=1, repeat=9)) for way in ways]


def idle_share(web, seconds=6):
    serve = [psutil.Process(web.role.process.pid)]
    before = cpu_seconds(serve)
    time.sleep(seconds)
    return (cpu_seconds(serve) - before) / seconds


async def stream_load(settings, port, event, stop):
    """Feeds the stream while the clients read it. Returns each event's delay to each client, in ms."""
    delays = []

    async def listen():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"GET /api/v1/events HTTP/1.0\r\nHost: localhost\r\n\r\n")
        async for line in reader:
            if line.startswith(b"id: "):
                written = int(line[4:].partition(b"-")[0])  # Redis's clock, in ms.
            elif line.startswith(b"data: "):
                delays.append(1000 * time.time() - written)

    listeners = [asyncio.create_task(listen()) for _ in range(STREAMS)]
    async with open_store(settings) as store:
        while not stop.is_set():
            await store.redis.xadd(store.key("events"), {"mention": event}, maxlen=10_000)
            await asyncio.sleep(1 / EVENTS_A_SECOND)
    assert not any(listener.done() for listener in listeners), "A stream ended."
    return delays


def run_streams(results, *args):
    results.put(p95(asyncio.run(stream_load(*args))))


def main():
    parser = argparse.ArgumentParser(description="The dashboard and the API, on real Kafka and Redis.")
    parser.add_argument("--data", type=Path, help="the data folder; without it, the headlines are generated")
    parser.add_argument("--companies", type=int, default=1000)
    parser.add_argument("--headlines", type=int, default=50_000, help="over 30 days; each names a company")
    parser.add_argument("--requests", type=int, default=25, help="for each page and route")
    options = parser.parse_args()
    corpus = Corpus(options.data)
    with Arena(corpus) as arena:
        settings = make_settings(arena.servers, arena.folder / "home")
        ensure_topics(settings)
        decisions = make_history(settings, corpus, options.companies, options.headlines)
        web = Web(settings)
        arena.callback(web.role.stop)
        servers = [child for child in psutil.Process().children() if child.name() != "java"]
        load = web, servers, decisions, options.requests

        print("| Request | p50 ms | p95 ms | CPU ms |\n|---|--:|--:|--:|")
        alone = {}
        for method, path, body in [*(("GET", path, None) for path in PAGES + ROUTES), *WRITES]:
            alone[path] = figures = measure(*load, method, path, body)
            print(f"| `{method} {path}` | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)

        direct, served, idle = *score_rates(web, decisions), idle_share(web)
        print(f"\n`POST score` in batches of {MAX_BATCH:,}: {served:,.0f} a second. `Scorer`: {direct:,.0f}.")
        print(f"Idle, `serve` uses {idle:.1%} of a core.")

        processes = multiprocessing.get_context("spawn")
        results, stop, port = processes.Queue(), processes.Event(), int(web.url.rpartition(":")[2])
        arguments = results, settings, port, encode(decisions[-1]), stop
        processes.Process(target=run_streams, args=arguments, daemon=True).start()
        eventually(lambda: f"newsvane_open_streams {STREAMS}.0" in web.get("/metrics").text)
        print(
            f"\n| With {STREAMS} streams, {EVENTS_A_SECOND} events a second | p95 ms | Added |\n|---|--:|--:|"
        )
        for path in ("/", "/companies/{id}", "alerts"):
            loaded = measure(*load, "GET", path)[1]
            print(f"| `GET {path}` | {loaded:.0f} | {loaded - alone[path][1]:+.0f} |", flush=True)
        stop.set()
        print(f"| An event, from Redis to a client | {results.get(timeout=60):.0f} | |")


if __name__ == "__main__":
    main()
