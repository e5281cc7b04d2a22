"""Settings that keep a demo apart from the user's data, sources and destinations."""

from collections.abc import Iterator
from contextlib import contextmanager

from newsvane.settings import Settings
from newsvane.settings.environment import as_values
from newsvane.settings.load import DEMO_TABLES, ExactSettings, changed
from newsvane_services.demo import texts
from newsvane_services.demo.newsroom import Newsroom
from newsvane_services.stack.plan import home_port

_INHERITED = ("model", "review_model", "log_format", *DEMO_TABLES)


def demo_settings(settings: Settings) -> Settings:
    """Its own folder and, on servers that the user named, its own topics, groups and keys."""
    values = {name: value for name, value in as_values(settings).items() if name in _INHERITED}
    if settings.kafka.servers:
        values["kafka"] |= {"prefix": f"{settings.kafka.prefix}demo.", "topics": {}, "groups": {}}
    if settings.redis.url:
        values["redis"] |= {"namespace": f"{settings.redis.namespace}-demo"}
    home = settings.home / "demo"
    return ExactSettings(**values, home=home, watchlist=home / "watchlist.csv")


@contextmanager
def open_newsroom(settings: Settings) -> Iterator[tuple[Newsroom, Settings]]:
    """The running newsroom, and the settings with its sources. Writes the watchlist if it is missing."""
    if settings.watchlist and not settings.watchlist.exists():
        rows = [("name", "group"), *texts.COMPANIES.items()]
        settings.watchlist.write_text("".join(f"{name},{group}\n" for name, group in rows), "utf-8")
    with Newsroom(home_port(settings.home, 3), settings.home / "stories.tally").serving() as newsroom:
        feeds = [
            {"url": f"{newsroom.address}/feeds/{outlet}", "name": name, "publisher": name, "kind": "news"}
            for outlet, (name, _) in texts.OUTLETS.items()
        ]
        reviews = [
            {
                "url": f"{newsroom.address}/reviews/{lang}",
                "name": f"Reviews of {company}",
                "publisher": "Starlit Reviews",
                "kind": "reviews",
                "subject": company,
            }
            for lang, (company, *_) in texts.REVIEWS.items()
        ]
        crawl = {"sources": feeds + reviews, "min_interval": 1, "max_interval": 2}
        yield newsroom, changed(settings, crawl=crawl)
