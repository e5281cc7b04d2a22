"""`crawl`, `fetch` and `scrapy crawl`, as a user runs them."""

import asyncio
import csv
import json
import re
import socket
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest

from newsvane.config.entries import Company, key_of
from newsvane.settings.load import changed
from newsvane.store.connection import open_store
from newsvane.store.health import read_health
from newsvane_spiders.polling.following import Sources
from newsvane_spiders.polling.state import STATE_FILE, State
from tests.support.commands import environment, run_cli, start_role
from tests.support.recount import differences, latest, stored
from tests.support.site import rss, sitemap
from tests.support.topics import consume, produce
from tests.support.waiting import eventually

CASES = Path(__file__).parent / "cases"
DATE = "2026-03-10T08:15:00Z"


@pytest.fixture
def dead_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


def reading(settings, *urls):
    return changed(
        settings, crawl={"sources": [{"url": u} for u in urls], "min_interval": 0.2, "max_interval": 0.2}
    )


def health(settings):
    async def read():
        async with open_store(settings) as store:
            return {source.name: source for source in await read_health(store)}

    return asyncio.run(read())


def test_it_follows_its_sources_and_their_list(settings, site):
    site.pages |= {
        "/feed": rss(("One", "1", DATE)),
        "/wall": (CASES / "consent-page-as-feed.xml").read_bytes(),
    }
    site.pages["/reviews"] = (CASES / "reviews-graph.html").read_bytes()
    listed = settings.home / "sources.csv"
    listed.write_text(f"name,url\nWire,{site.url}/feed\nWall,{site.url}/wall\n")
    crawler = start_role(reading(settings), "crawl")
    consume(settings, "headlines", 1)
    site.pages["/feed"] = rss(("Two", "2", DATE), ("One", "1", DATE))
    eventually(
        lambda: {name: h.state for name, h in health(settings).items()} == {"Wire": "ok", "Wall": "failing"}
    )

    listed.write_text("nonsense,here\n1,2\n")
    eventually(lambda: "last good list" in crawler.output)
    listed.write_text(f"name,url\nWire,{site.url}/feed\nShop,{site.url}/reviews\n")
    assert {review["subject"] for review in consume(settings, "reviews", 2)} == {"Zorvex"}
    eventually(lambda: health(settings).keys() == {"Wire", "Shop"})
    probes = re.search(r"are at (\S+)", crawler.output)[1]
    assert httpx.get(probes + "/healthz").status_code == 200
    eventually(lambda: 'newsvane_crawled_total{topic="headlines"} 2.0' in httpx.get(probes + "/metrics").text)

    stalled = []
    site.pages["/feed"] = lambda request: stalled.append(request) or site.stall(request)
    eventually(lambda: stalled)
    crawler.stop()
    assert crawler.process.returncode == 0 and "Traceback" not in crawler.output
    records = consume(settings, "headlines", raw=True)
    assert sorted(json.loads(record.value)["title"] for record in records) == ["One", "Two"]
    assert all(record.key.decode() == json.loads(record.value)["id"] for record in records)


def test_an_item_outlives_its_feed_while_kafka_and_redis_are_down(settings, site, dead_port):
    site.pages["/feed"] = rss(("Brief", "1", DATE))
    settings = reading(settings, site.url + "/feed")
    down = changed(
        settings, kafka={"servers": f"127.0.0.1:{dead_port}"}, redis={"url": f"redis://127.0.0.1:{dead_port}"}
    )
    with closing(State(settings.home / STATE_FILE)) as state:
        with start_role(down, "crawl"):
            eventually(state.unsent)
        site.pages["/feed"] = rss(("Next", "2", DATE))
        run_cli(settings, "crawl", "--once")
        assert state.unsent() == 0
    assert sorted(record["title"] for record in consume(settings, "headlines")) == ["Brief", "Next"]


def test_crawling_again_changes_no_count_and_an_edit_replaces_its_article(settings, site):
    today = (datetime.now(UTC) - timedelta(hours=2)).isoformat()
    site.pages["/feed"] = rss(("Zorvex wins an award", "a", today), ("Kwelder is fined", "b", today))
    settings = reading(settings, site.url + "/feed")
    start_role(settings, "worker")
    run_cli(settings, "crawl", "--once")
    (settings.home / STATE_FILE).unlink()
    site.pages["/feed"] = site.pages["/feed"].replace("wins an award", "goes bankrupt")
    run_cli(settings, "crawl", "--once")
    scored = consume(settings, "scored.headlines", 4)
    assert {record["title"] for record in latest(scored).values()} == {
        "Zorvex goes bankrupt",
        "Kwelder is fined",
    }
    eventually(lambda: not differences(settings, scored))
    assert stored(settings)


def test_a_backfill(settings, site):
    site.pages["/map"] = sitemap(("Nieuw", "a", DATE), ("Oud", "b", "2025-01-01"))
    done = run_cli(reading(settings, site.url + "/map"), "crawl", "--since", "2026-01-01")
    assert "1/1" in done.stderr
    assert [(r["title"], r["backfill"]) for r in consume(settings, "headlines")] == [("Nieuw", True)]


def test_search_feeds_follow_the_watchlist(settings):
    async def follow():
        sources = Sources(
            changed(settings, crawl={"sources": [], "search": ["bing"], "search_languages": ["nl"]})
        )
        following = asyncio.create_task(sources.follow_watchlist())
        await sources.changed.wait()
        sources.changed.clear()
        assert sources.search == []
        company = Company(id="z", name="Zorvex N.V.")
        await asyncio.to_thread(produce, settings, "config", [company], key_of(company))
        await sources.changed.wait()
        following.cancel()
        return sources.search

    assert [source.name for source in asyncio.run(follow())] == ["Bing News (nl): Zorvex"]


def test_fetch(tmp_path):
    done = run_cli(tmp_path, "fetch", CASES / "date-missing-or-junk.xml")
    assert [json.loads(line)["published_at"] for line in done.stdout.splitlines()] == [None] * 3
    done = run_cli(tmp_path, "fetch", CASES / "consent-page-as-feed.xml", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "consent" in done.stderr


@pytest.mark.parametrize(
    ("spider", "column", "cells"),
    [("news", "title", ["'=1+1", "Zorvex, “again”;'@A1"]), ("reviews", "rating", ["3.5", "4.0"])],
)
def test_scrapy_exports_without_kafka(tmp_path, site, spider, column, cells):
    site.pages["/news"] = rss(("=1+1", "a", DATE), ("Zorvex, “again”;@A1", "b"))
    site.pages["/reviews"] = (CASES / "reviews-comma-and-scale.html").read_bytes()
    out = tmp_path / "out.csv"
    command = [sys.executable, "-m", "scrapy", "crawl", spider, "-a", f"url={site.url}/{spider}", "-o", out]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=environment(tmp_path), check=True)
    with out.open(encoding="utf-8") as file:
        assert [row[column] for row in csv.DictReader(file)] == cells
