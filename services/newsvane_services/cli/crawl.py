"""Commands that read sources."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane_services.cli.options import Home

if TYPE_CHECKING:
    from newsvane_spiders.parsers.document import Record

app = typer.Typer()
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Read archives back to this date.")]


@app.command()
def crawl(
    since: Since = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Be crawler I of N, split by host.")] = "1/1",
    once: Annotated[bool, typer.Option("--once", help="Poll each source once, and stop.")] = False,
    home: Home = None,
) -> None:
    """Poll the sources, and publish what is new. With --since, backfill without alerts, and stop."""
    from newsvane.settings.load import load_settings
    from newsvane_spiders.polling.role import run_crawler
    from newsvane_spiders.sources.listed import Shard
    from newsvane_spiders.sources.typed import parse_since

    run_crawler(load_settings(home), Shard.parse(shard), once, parse_since(since) if since else None)


@app.command()
def fetch(
    source: Annotated[str, typer.Argument(metavar="URL|FILE", help="A feed, sitemap, site or review page.")],
    lang: Annotated[str | None, typer.Option(help="Its language, such as nl.")] = None,
    timezone: Annotated[str | None, typer.Option(help="For dates that name no zone.")] = None,
    kind: Annotated[str | None, typer.Option(help="news or reviews, for a page that has both.")] = None,
    since: Since = None,
    home: Home = None,
) -> None:
    """Print the headlines or reviews that a source yields. Publishes nothing."""
    import re

    from newsvane.logs import setup_logging
    from newsvane.records import Headline
    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import Printer, tell
    from newsvane_spiders.parsers.document import every_field
    from newsvane_spiders.reading.fetch import fetch_file, fetch_url
    from newsvane_spiders.sources.lists import make_source
    from newsvane_spiders.sources.typed import parse_since, source_for

    settings = load_settings(home)
    setup_logging(settings, "fetch")
    start = parse_since(since) if since else None
    headlines = Printer(["published_at", "lang", "source", "title"])
    reviews = Printer(["published_at", "subject", "rating", "text"])

    def show(records: list["Record"]) -> None:
        if records:
            printer = headlines if isinstance(records[0], Headline) else reviews
            printer.print([every_field(record) for record in records])

    # A mistyped file name must not be asked of DNS as if it were a site.
    if re.match(r"https?://|feed:|www\.", source, re.I):
        known = source_for(settings, source, lang=lang, timezone=timezone, kind=kind)
        remarks = fetch_url(known, settings.crawl, start, show)
    else:
        about = make_source(url="http://localhost/", lang=lang, timezone=timezone, kind=kind)
        remarks = fetch_file(
            Path("/dev/stdin" if source == "-" else source), about, settings.crawl, start, show
        )
    for remark in remarks:
        tell(remark)


@app.command()
def sources(
    file: Annotated[Path | None, typer.Argument(help="OPML or a table to check instead.")] = None,
    home: Home = None,
) -> None:
    """List the sources that `crawl` reads. Requests nothing."""
    from newsvane.logs import setup_logging
    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import print_records
    from newsvane_spiders.parsers.links import without_login
    from newsvane_spiders.sources.listed import listed_sources
    from newsvane_spiders.sources.lists import read_list

    settings = load_settings(home)
    setup_logging(settings, "sources")
    listed = read_list(file) if file else listed_sources(settings)
    rows = (source.model_dump() | {"url": without_login(source.url)} for source in listed)
    print_records(rows, ["name", "kind", "lang", "timezone", "url"])
