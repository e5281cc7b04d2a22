"""Downloading, against real servers on loopback."""

import asyncio
import gzip
import ssl
import subprocess
from datetime import UTC, datetime

import pytest

from newsvane.errors import NewsvaneError
from newsvane.settings.sources import CrawlSettings, Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.reading.fetch import fetch_url
from newsvane_spiders.web.addresses import may_reach
from newsvane_spiders.web.client import open_web
from newsvane_spiders.web.manners import wait_asked
from tests.support.site import Site, index, rss, sitemap

FEED = rss(("Zorvex falls", "a"))


def fetch(url, since=None, **crawl):
    found = []
    remarks = fetch_url(Source(url=url), CrawlSettings(**crawl), since, found.extend)
    return [getattr(record, "title", None) or record.text for record in found], remarks


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.9.9.9",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "100.64.0.1",
        "169.254.169.254",
        "0.0.0.0",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1%eth0",
        "fec0::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
        "::127.0.0.1",
    ],
)
def test_a_public_source_reaches_nothing_private(address):
    assert not may_reach("public", address)
    assert may_reach("anywhere", address)


def test_a_private_source_stays_in_its_scope():
    addresses = ("93.184.216.34", "2606:2800:220:1::1", "10.0.0.1", "127.0.0.1", "169.254.169.254")
    assert [may_reach("network", a) for a in addresses] == [True, True, True, False, False]
    assert [may_reach("loopback", a) for a in addresses] == [True, True, False, True, False]
    assert not may_reach("reserved", "169.254.169.254")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_link_from_a_public_source_is_refused_before_it_connects(site, host):
    site.pages["/feed"] = FEED

    async def follow():
        async with open_web(CrawlSettings()) as web:
            # The user's own source there leaves a connection, a DNS answer and robots.txt behind.
            assert (await web.get(f"http://localhost:{site.port}/feed", "anywhere", {})).reach == "loopback"
            site.requests.clear()
            await web.get(f"http://{host}:{site.port}/feed", "public", {})

    with pytest.raises(SourceError, match="private address"):
        asyncio.run(follow())
    assert site.requests == []


def test_a_redirect_has_the_reach_of_the_server_that_gave_it(site, monkeypatch):
    with Site({"/inside": FEED}) as inside:
        site.pages["/feed"] = (302, {"Location": f"http://localhost:{inside.port}/inside"}, "")
        assert fetch(site.url + "/feed")[0] == ["Zorvex falls"]
        inside.requests.clear()
        site.pages["/index"] = index((f"{inside.url}/inside", "2026-01-01"))
        monkeypatch.setattr("newsvane_spiders.web.handler.scope_of", lambda peer: "public")
        for path in ("/feed", "/index"):
            with pytest.raises(NewsvaneError, match="private address"):
                fetch(site.url + path)
        assert inside.requests == []


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ((404, {}, ""), "404 Not Found"),
        ((302, {"Location": "file:///no/such/file"}, ""), "other than an http"),
        ((302, {"Location": "/feed"}, ""), "without end"),
        ((304, {}, ""), "304"),
        ((429, {"Retry-After": 900}, ""), "no more requests until"),
        ((200, {"Content-Length": 5000}, FEED), "broke off"),
        ((200, {}, "x" * 20_000), "larger than"),
        ((200, {"Content-Length": None}, "x" * 20_000), "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 10**6)), "larger than"),
        (gzip.compress(b" " * 10**6), "larger than"),
        ("", "empty"),
        ("<html><p>Choose your cookies.</p></html>", "consent"),
    ],
    ids=range(12),
)
def test_failures_in_plain_words(site, page, words):
    site.pages |= {"/feed": page, "/robots.txt": "Sitemap: /news.xml", "/news.xml": FEED}
    with pytest.raises(NewsvaneError, match=words):
        fetch(site.url + "/feed", max_bytes=10_000)


def test_a_stalled_source_times_out(site):
    site.pages["/feed"] = site.stall
    with pytest.raises(NewsvaneError, match="did not answer"):
        fetch(site.url + "/feed", timeout=0.3)


def test_an_untrusted_certificate(tmp_path):
    pem = tmp_path / "site.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with Site({"/feed": FEED}, tls) as site, pytest.raises(NewsvaneError, match="certificate is not trusted"):
        fetch(site.url + "/feed")


def test_robots_and_the_user_agent(site):
    site.pages |= {"/robots.txt": "User-agent: newsvane\nDisallow: /closed", "/closed": FEED, "/open": FEED}
    site.pages["/moved"] = (301, {"Location": "/closed"}, "")
    for path in ("/closed", "/moved"):
        with pytest.raises(NewsvaneError, match=r"robots\.txt forbids"):
            fetch(site.url + path)
    assert fetch(site.url + "/open", contact="ops@example.org")[0] == ["Zorvex falls"]
    assert not site.asked("/closed")
    agent = site.asked("/open")[0]["User-Agent"]
    assert agent.startswith("newsvane/") and "ops@example.org" in agent
    site.pages["/robots.txt"] = (500, {}, "")
    with pytest.raises(NewsvaneError, match=r"500 for robots\.txt"):
        fetch(site.url + "/open")


def test_retry_after():
    now = datetime(2026, 3, 10, tzinfo=UTC).timestamp()
    assert wait_asked(429, "900", now) == wait_asked(503, "Tue, 10 Mar 2026 00:15:00 GMT", now) == 900
    assert wait_asked(429, None, now) == wait_asked(429, "soon", now) == 60
    assert wait_asked(503, None, now) == wait_asked(200, "900", now) == 0


def test_a_login_stays_with_its_site(site):
    with Site({"/b": FEED}) as other:
        site.pages["/index"] = index((f"{other.url}/b", ""), ("/gone", ""))
        _, remarks = fetch(site.url.replace("//", "//ann:s3cret@") + "/index")
        assert site.asked("/index")[0]["Authorization"] == site.asked("/gone")[0]["Authorization"] is not None
        assert other.asked("/b")[0]["Authorization"] is None
    assert "404" in remarks[0] and "s3cret" not in remarks[0]


def test_a_site_leads_to_its_feed_or_its_news_sitemap(site):
    link = '<link rel="alternate" type="application/rss+xml" href="{}">'
    site.pages |= {"/": link.format("/comments/feed") + link.format("feed"), "/feed": FEED}
    assert fetch(site.url) == (["Zorvex falls"], [])
    site.pages["/"] = "<html>Welcome</html>"
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/pages.xml\nSitemap: {site.url}/news.xml.gz"
    site.pages["/news.xml.gz"] = gzip.compress(sitemap(("Kwelder daalt", "b", "2026-03-01")).encode())
    assert fetch(site.url) == (["Kwelder daalt"], [])
    del site.pages["/robots.txt"]
    assert fetch(site.url) == (["Zorvex falls"], [])


def test_an_archive_is_read_newest_first_and_back_to_a_date(site):
    days = [f"2026-01-{day:02}" for day in range(1, 31)]
    site.pages |= {f"/{n}": sitemap((day, day, day + "T12:00:00Z")) for n, day in enumerate(days)}
    site.pages["/index"] = index(*((f"/{n}", day) for n, day in enumerate(days)))
    assert fetch(site.url + "/index", datetime(2026, 1, 5, 13, tzinfo=UTC)) == (days[:4:-1], [])
    assert not site.asked("/3")
    titles, remarks = fetch(site.url + "/index")
    assert titles == days[:9:-1] and "--since" in remarks[0]


def test_an_archive_waits_out_a_short_hold(site):
    answers = iter([(429, {"Retry-After": "0.2"}, ""), FEED])
    site.pages["/feed"] = lambda request: next(answers)
    assert fetch(site.url + "/feed", datetime(2026, 1, 1, tzinfo=UTC)) == (["Zorvex falls"], [])


def test_indexes_that_never_end(site):
    site.pages |= {f"/{n}": index((f"/{n + 1}", ""), ("/0", "")) for n in range(20)}
    with pytest.raises(NewsvaneError, match="nested more than"):
        fetch(site.url + "/0")
    assert len(site.requests) < 8


def test_review_pages(site):
    page = '<p itemscope itemtype="https://schema.org/Review"><b itemprop="reviewBody">{}</b></p>'
    link = '<link rel="next" href="{}">'
    site.pages["/r"] = page.format("One") + link.format("/r/2")
    site.pages["/r/2"] = page.format("One") + page.format("Two") + link.format("/r")
    assert fetch(site.url + "/r") == (["One", "Two"], [])
