"""The crawler's CPU and memory: rounds of many feeds on loopback into real Kafka, and one large sitemap.

    python -m benchmarks.crawl [--feeds 2000] [--urls 50000] [--kafka HOST:PORT] [--profile]

Times are this process's CPU, the Kafka pipeline's threads included. The sites run in another process.
"""

import argparse
import asyncio
import cProfile
import gc
import multiprocessing
import pstats
import resource
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from newsvane.kafka.topics import admin_client
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.settings.sources import Source
from newsvane_services.stack.kafka import LocalKafka
from newsvane_spiders.polling.pipeline import KafkaPipeline
from newsvane_spiders.polling.poller import Poller
from newsvane_spiders.polling.state import State
from newsvane_spiders.web.client import open_web

ITEMS = 30
HOSTS = 200
START = datetime(2026, 1, 1, tzinfo=UTC)
SUMMARY = "&lt;p&gt;" + "De omzet daalde in het derde kwartaal, meldt het bedrijf. " * 8 + "&lt;/p&gt;"
# Each round's name, how many items each feed has gained by then, and whether servers honour validators.
ROUNDS = [
    (f"First poll, {ITEMS} items in each", 0, False),
    ("304 Not Modified", 0, True),
    ("The same items under a new build date", 0, False),
    ("One new item in each", 1, True),
    ("Another new item in each", 2, True),
    ("And another", 3, True),
]


def title(number):
    return f"Société Zorvex &amp; Kwelder schrapt {number} banen na ‘teleurstellend’ kwartaal"


def feed(number, gained):
    items = "".join(
        f"<item><title>{title(n)}</title>"
        f"<link>https://site{number}.example/economie/{n}/zorvex-schrapt-banen?utm_source=rss</link>"
        f"<description>{SUMMARY}</description><guid>{n}</guid><category>Economie</category>"
        f"<pubDate>{format_datetime(START + timedelta(seconds=n * 4000 + number))}</pubDate></item>"
        for n in range(gained + ITEMS, gained, -1)
    )
    head = f"<title>Site</title><language>nl</language><lastBuildDate>{datetime.now(UTC)}</lastBuildDate>"
    return f"<rss><channel>{head}{items}</channel></rss>".encode()


def sitemap(count):
    urls = "".join(
        f"<url><loc>https://archive.example/economie/{n}/zorvex-schrapt-banen</loc><n:news><n:publication>"
        "<n:name>Voorbeeldkrant</n:name><n:language>nl</n:language></n:publication>"
        f"<n:publication_date>{(START + timedelta(minutes=n)).isoformat()}</n:publication_date>"
        f"<n:title>{title(n)}</n:title><n:keywords>beurs, banen, sector {n % 500}</n:keywords></n:news></url>"
        for n in range(count)
    )
    news = "http://www.google.com/schemas/sitemap-news/0.9"
    spaces = f'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="{news}"'
    return f"<urlset {spaces}>{urls}</urlset>".encode()


def serve(pipe, current_round, urls):
    from aiohttp import web

    async def answer(request):
        name = request.match_info["name"]
        if name == "robots.txt":
            return web.Response(text="".join(f"User-agent: bot{n}\nDisallow: /{n}/\n" for n in range(20)))
        if name == "sitemap":
            return web.Response(body=sitemap(urls))
        _, gained, conditional = ROUNDS[current_round.value]
        if conditional and request.headers.get("If-None-Match") == str(gained):
            return web.Response(status=304)
        return web.Response(body=feed(int(name), gained), headers={"ETag": str(gained)})

    async def run():
        app = web.Application()
        app.router.add_get("/{name}", answer)
        await (runner := web.AppRunner(app)).setup()
        for _ in range(HOSTS):
            await web.TCPSite(runner, "127.0.0.1", 0).start()
        pipe.send([f"http://127.0.0.1:{port}" for _, port in runner.addresses])
        await asyncio.Event().wait()

    asyncio.run(run())


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


@contextmanager
def profiled(enabled):
    with ExitStack() as stack:
        profile = stack.enter_context(cProfile.Profile(time.thread_time)) if enabled else None
        yield
    if profile:
        pstats.Stats(profile, stream=sys.stderr).sort_stats("cumulative").print_stats(45)


async def crawl(settings, hosts, current_round, options):
    with closing(State(settings.home / "crawl.sqlite")) as state:
        pipeline = KafkaPipeline(settings, state.path, Probes(settings, "crawl"))
        async with open_web(settings.crawl) as web:
            poller = Poller(web, state, settings.crawl, pipeline.wake)
            gc.freeze()

            async def measure(name, urls):
                poller.set_sources([Source(url=url) for url in urls], [], lambda source: True)
                before, cpu = poller.new_items, time.process_time()
                with profiled(options.profile):
                    await asyncio.gather(*map(poller.poll, poller.polled.values()))
                while state.outbox(1):
                    assert pipeline.running, pipeline.failure
                    await asyncio.sleep(0.2)
                cpu = time.process_time() - cpu
                assert all(polled.health.state == "ok" for polled in poller.polled.values())
                new, each = poller.new_items - before, cpu / len(urls) * 1000
                print(f"| {name} | {new:,} | {cpu:.1f} | {each:,.1f} | {peak_megabytes():.0f} |")

            print("| Round | Published | CPU s | CPU ms a source | Peak MB so far |\n|---|--:|--:|--:|--:|")
            for current_round.value, (name, *_) in enumerate(ROUNDS):
                await measure(name, [f"{hosts[n % HOSTS]}/{n}" for n in range(options.feeds)])
            await measure(f"A sitemap of {options.urls:,} headlines", [f"{hosts[0]}/sitemap"])
        pipeline.finish()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--feeds", type=int, default=2000)
    parser.add_argument("--urls", type=int, default=50_000)
    parser.add_argument("--kafka", help="a running broker; without it, one is started")
    parser.add_argument("--profile", action="store_true", help="print where the time goes, which slows it")
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    current_round = multiprocessing.Value("i", 0)
    multiprocessing.Process(target=serve, args=(theirs, current_round, options.urls), daemon=True).start()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = options.kafka or stack.enter_context(LocalKafka(home / "kafka")).address
        prefix = f"bench-{uuid.uuid4().hex[:8]}."
        settings = Settings(home=home, kafka={"servers": servers, "prefix": prefix, "max_partitions": 4})
        try:
            asyncio.run(crawl(settings, ours.recv(), current_round, options))
        finally:
            with admin_client(settings, "delete the benchmark's topics", timeout=60) as admin:
                admin.delete_topics([topic for topic in admin.list_topics() if topic.startswith(prefix)])


if __name__ == "__main__":
    main()
