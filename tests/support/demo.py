"""`newsvane up --demo` for a test."""

import httpx

from newsvane.settings.home import read_running
from newsvane.settings.load import load_settings
from tests.support.commands import start_role
from tests.support.servers import remove_data
from tests.support.waiting import eventually


def wait_until_up(up):
    """Returns once `up` has printed its greeting."""
    eventually(lambda: "Ctrl-C" in up.output or not up.running, timeout=180)
    assert up.running, up.output
    return up


class Demo:
    """A context manager. `url` is the dashboard, and `settings` are the demo's own."""

    def __init__(self, settings, *args):
        self.up = wait_until_up(start_role(settings, "up", "--demo", "--port", "0", *args))
        self.url = read_running(settings.home).url
        self.settings = load_settings(settings.home)
        self.newsroom = self.settings.crawl.sources[0].url.partition("/feeds")[0]

    def add_headline(self, title, outlet="ledger"):
        """Puts it in a feed for the spiders to find, and returns its link."""
        answer = httpx.post(
            f"{self.newsroom}/headlines", json={"title": title, "outlet": outlet}, trust_env=False
        )
        return answer.raise_for_status().text

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.up.stop()
        remove_data(self.settings)
