import shutil
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import make_settings
from tests.support.commands import stop_roles
from tests.support.dashboard import Web, store_history
from tests.support.mentions import EVENTS, mention
from tests.support.servers import remove_data

WATCHLIST = """name,group,aliases,id
Acme,Tools,,
Borix,Tools,,
Célestor,Food,Celly,célestor
Dunlow,Food,,
Fennet,,,
Slash,,,a/b c?
"""


@pytest.fixture(scope="session")
def serve(servers, tmp_path_factory):
    """Starts `serve` on topics of its own, which it must create."""

    @contextmanager
    def start(*args, watchlist=WATCHLIST, **values):
        settings = make_settings(servers, tmp_path_factory.mktemp("home"), **values)
        if watchlist:
            (settings.home / "watchlist.csv").write_text(watchlist)
        try:
            yield Web(settings, *args)
        finally:
            stop_roles(settings)
            remove_data(settings)

    return start


@pytest.fixture(scope="module")
def web(serve):
    """Acme had bad news for days, Borix only today, Célestor good news, Dunlow old news, and Fennet none."""
    with serve() as web:
        start = datetime.now(UTC) - timedelta(minutes=5)
        news = [mention(title, -30 * days - 30, start=start) for days, title in enumerate(EVENTS[:8])]
        news += [
            mention(title, hours, start=start, **fields)
            for title, hours, fields in [
                ("Borix fined for fraud", -3, {"company": "Borix", "url": "https://one.example/fine"}),
                ("Borix fined for fraud by court", -2, {"company": "Borix", "source": "two.example"}),
                (
                    "Hackers cripple Borix plants",
                    -1.5,
                    {"company": "Borix", "gravity": "grave", "risk": "cyber"},
                ),
                ("Doubts over Borix dividend", 0, {"company": "Borix", "score": -0.3}),
                ("Célestor wint prijs", 0, {"company": "Célestor", "score": 0.8, "lang": "nl"}),
                ("Dunlow opens a shop", -240, {"company": "Dunlow", "score": 0}),
            ]
        ]
        store_history(web.settings, news)
        yield web


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright runs an event loop, beside which no other test could start one.
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        if not chromium:
            pytest.skip("Chromium is not on PATH")
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A test fails on a request beyond loopback, and on any error that it does not take from `errors`."""
    context = browser.new_context(reduced_motion="reduce")
    context.set_default_timeout(60_000)
    page, requests = context.new_page(), []
    page.errors = []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    context.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert page.errors == []
    assert {urlsplit(url).hostname for url in requests} == {"127.0.0.1"}
