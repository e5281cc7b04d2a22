"""The poller and its state against a real server. What would go to Kafka is read from the outbox."""

import asyncio
import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from newsvane.errors import FormatError, NewsvaneError
from newsvane.settings.sources import CrawlSettings, Source
from newsvane_spiders.polling.archive import backfill, mark_polling
from newsvane_spiders.polling.poller import Poller
from newsvane_spiders.polling.schedule import next_interval, retry_interval
from newsvane_spiders.polling.state import State
from newsvane_spiders.web.client import open_web
from tests.support.site import index, rss, sitemap

DATE = "2026-03-10T08:15:00Z"


class Crawl:
    """Each `poll` is a fresh start on the same state file."""

    def __init__(self, site, state):
        self.site, self.state = site, state

    def run(self, job, *paths):
        async def run():
            async with open_web(CrawlSettings()) as web:
                self.poller = Poller(web, self.state, CrawlSettings(), lambda: None)
                sources = [Source(url=self.site.url + path) for path in paths or ["/feed"]]
                self.poller.set_sources(sources, [], lambda source: True)
                await job(web, sources)

        asyncio.run(run())
        rows = self.state.outbox(1000)
        self.state.acknowledge(row[0] for row in rows)
        return [json.loads(row[3]) for row in rows]

    def poll(self, *paths, times=1):
        async def job(web, sources):
            for polled in [*self.poller.polled.values()] * times:
                await self.poller.poll(polled)
                self.health = polled.health

        return self.run(job, *paths)

    def titles(self, *paths, times=1):
        return [record.get("title") or record["text"] for record in self.poll(*paths, times=times)]


@pytest.fixture
def crawl(site, tmp_path):
    with closing(State(tmp_path / "crawl.sqlite")) as state:
        yield Crawl(site, state)


def test_only_news_and_edits_are_published(crawl, site):
    site.pages["/feed"] = rss(("Probed", "a?utm_source=1", DATE))
    (first,) = crawl.poll(times=2)
    site.pages["/feed"] = rss(("Probed", "a?utm_source=2", DATE), ("Other", "b", DATE))
    assert crawl.titles() == ["Other"]
    for title in ("Fined", "Probed"):
        site.pages["/feed"] = rss((title, "a", DATE))
        (edit,) = crawl.poll()
        assert (edit["id"], edit["title"], edit["published_at"]) == (first["id"], title, DATE)
        assert edit["fetched_at"] > first["fetched_at"] and "backfill" not in edit
    site.pages["/feed"] = rss(("Other", "b", DATE))  # It left the feed, and came back.
    assert crawl.poll() == []


def test_a_new_build_date_alone_is_not_parsed(crawl, site, monkeypatch):
    site.pages["/feed"] = rss(("A", "a", DATE))
    crawl.poll()
    site.pages["/feed"] = site.pages["/feed"].replace(
        "<channel>", "<channel><lastBuildDate>now</lastBuildDate>"
    )
    monkeypatch.delattr("newsvane_spiders.reading.visit.parse")
    assert crawl.poll() == [] and crawl.health.state == "ok"


def test_two_sources_do_not_take_turns_with_one_article(crawl, site):
    for round in range(3):
        site.pages |= {f"/{n}": rss((f"Title {n}", "a", DATE)) + " " * round for n in (1, 2)}
        assert len(crawl.poll("/1", "/2")) == (0 if round else 2)


def test_a_headline_that_comes_to_share_its_link_is_not_repeated(crawl, site):
    site.pages["/feed"] = rss(("One", "live#1", DATE))
    crawl.poll()
    site.pages["/feed"] = rss(("Two", "live#2", DATE), ("One", "live#1", DATE))
    assert crawl.titles() == ["Two"]


def test_undated_and_future_items_keep_one_time(crawl, site):
    site.pages["/feed"] = (500, {}, "")
    crawl.poll()
    site.pages["/feed"] = rss(("Future", "f", "2096-01-01"), ("Old", "o"))
    old, future = crawl.poll()
    assert old["backfill"] and old["published_at"] == future["published_at"] == future["fetched_at"]
    site.pages["/feed"] = rss(("New", "n"), ("Future!", "f", "2096-01-01"), ("Old!", "o"))
    edited, still, new = crawl.poll()
    assert edited["backfill"] and "backfill" not in new
    assert edited["published_at"] == still["published_at"] == old["published_at"] != new["published_at"]


def test_stuck_validators(crawl, site):
    items = [("One", "1", DATE)]
    validators = {"ETag": '"stuck"', "Last-Modified": "Sat, 10 Mar 2096 08:00:00 GMT"}
    site.pages["/feed"] = lambda r: (
        (304, {}, "") if r.headers["If-None-Match"] else (200, validators, rss(*items))
    )
    crawl.poll()
    items.append(("Two", "2", DATE))
    assert crawl.titles(times=4) == [] and crawl.health.state == "ok" and crawl.health.items == 1
    assert crawl.titles() == ["Two"]
    items.append(("Three", "3", DATE))
    assert crawl.titles() == ["Three"]  # They have been caught out, so they are no longer sent.
    assert not any(headers["If-Modified-Since"] for headers in site.asked("/feed"))


def test_retry_after_holds_the_whole_host_across_a_restart(crawl, site):
    site.pages |= {"/feed": (429, {"Retry-After": 900}, ""), "/other": rss(("A", "a"))}
    crawl.poll("/feed", "/other")
    crawl.poll("/other")
    assert [path for path, _ in site.requests] == ["/robots.txt", "/feed"]
    assert crawl.health.next_poll > datetime.now(UTC) + timedelta(seconds=600)


def test_a_consent_page_is_failing_and_an_empty_feed_is_quiet(crawl, site):
    for body, state in [(rss(), "ok"), ("<html>Cookies?</html>", "failing"), (rss(), "ok")]:
        site.pages["/feed"] = body
        crawl.poll(times=2)
        assert crawl.health.state == state and bool(crawl.health.error) == (state == "failing")
    assert crawl.health.last_success and crawl.health.last_new_item is None and not crawl.health.sporadic


def test_an_index_costs_requests_only_where_it_changed(crawl, site):
    site.pages |= {f"/{n}": sitemap((f"T{n}", n, DATE)) for n in range(3)}
    site.pages["/feed"] = index(("/0", "2026-03-12"), ("/1", "2026-03-11"), ("/2", "2026-03-10"))
    assert crawl.titles(times=2) == ["T0", "T1", "T2"]
    site.pages["/0"] = sitemap(("New", "new", DATE))  # The index does not say so.
    site.pages["/2"] = sitemap(("Late", "late", DATE))
    site.pages["/feed"] = index(("/0", "2026-03-12"), ("/1", "2026-03-11"), ("/2", "2026-03-10T12:30:00Z"))
    assert crawl.titles() == ["New", "Late"]
    assert [len(site.asked(f"/{n}")) for n in range(3)] == [3, 1, 2]


def test_reviews_that_move_to_the_next_page_count_once(crawl, site):
    def publish(*texts):
        for n, text in enumerate(texts):
            more = f'<a rel="next" href="/{n + 1}">…</a>' if n + 1 < len(texts) else ""
            site.pages[f"/{n}"] = (
                f'<script type="application/ld+json">{{"review": {{"text": "{text}"}}}}</script>{more}'
            )

    publish("B", "A")
    assert crawl.titles("/0", times=2) == ["B", "A"] and len(site.asked("/1")) == 1
    publish("D", "C", "B", "A")
    assert crawl.titles("/0") == ["D", "C"] and crawl.health.sporadic


def test_stalled_sources_delay_no_other(crawl, site):
    stalled = [f"/slow{n}" for n in range(6)]
    site.pages |= dict.fromkeys(stalled, site.stall) | {"/feed": rss(("A", "a"))}

    async def job(web, sources):
        *slow, quick = (asyncio.create_task(crawl.poller.poll(p)) for p in crawl.poller.polled.values())
        await quick
        assert all(task.cancel() for task in slow)

    assert len(crawl.run(job, *stalled, "/feed")) == 1


def test_a_backfill_leaves_the_latest_news_to_a_running_crawler(crawl, site):
    just_now = (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    site.pages["/feed"] = rss(("Breaking", "b", just_now), ("Old", "o", DATE), ("Older", "x", "2025-01-01"))

    async def job(web, sources):
        await backfill(web, crawl.state, sources, datetime(2026, 1, 1, tzinfo=UTC), lambda: None)

    with mark_polling(crawl.state):
        assert [(record["title"], record["backfill"]) for record in crawl.run(job)] == [("Old", True)]
    assert [(r["title"], "backfill" in r) for r in crawl.poll()] == [("Older", False), ("Breaking", False)]


def test_the_interval_adapts_within_its_bounds():
    crawl, interval, quiet = CrawlSettings(), 0, []
    for _ in range(30):
        quiet.append(interval := next_interval(interval, 0, crawl))
    assert quiet == sorted(quiet) and (quiet[0], quiet[-1]) == (30, 300)
    assert 30 == next_interval(40, 1, crawl) < next_interval(300, 1, crawl) < 300
    assert [retry_interval(failures, crawl) for failures in (1, 2, 5000)] == [30, 60, 1200]


def test_old_state_expires_and_the_outbox_does_not(crawl, site):
    site.pages["/feed"] = rss(("A", "a"))

    async def job(web, sources):
        await crawl.poller.poll(*crawl.poller.polled.values())
        crawl.state.forget_expired(time.time() + 10**9)

    assert len(crawl.run(job)) == 1 and crawl.state.sources() == {}
    assert crawl.titles() == ["A"]


def test_a_state_file_that_cannot_be_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer")) as db:
        db.execute("PRAGMA user_version = 9")
    with pytest.raises(FormatError, match="version 9"):
        State(tmp_path / "newer")
    (tmp_path / "junk").write_bytes(b"junk" * 1000)
    with pytest.raises(NewsvaneError, match="Delete it"):
        State(tmp_path / "junk")
