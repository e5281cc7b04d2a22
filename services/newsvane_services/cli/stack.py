"""Commands that set up, run and inspect the whole of newsvane."""

import shlex
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()
_Json = Annotated[bool, typer.Option("--json", help="Print JSON, also on a terminal.")]


@app.command()
def up(
    home: Home = None,
    demo: Annotated[bool, typer.Option("--demo", help="Read invented news, apart from your data.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="The dashboard's port.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=24, metavar="N", help="How many processes score.")] = 1,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="ROLE,...", help="Some of kafka, redis, crawl, worker, alerter, notifier, serve."
        ),
    ] = None,
) -> None:
    """Run everything. That includes Kafka and Redis, unless the settings name others."""
    from newsvane_services.stack.up import up

    up(home, demo, port, workers, only)


@app.command()
def init(
    home: Home = None,
    search: Annotated[
        bool | None,
        typer.Option(help="Also ask Bing News about each company, which tells it whom you watch."),
    ] = None,
) -> None:
    """Write settings, a watchlist and a source list to edit. Nothing is overwritten."""
    from newsvane.settings.home import SETTINGS_FILE, find_home, make_home
    from newsvane.settings.load import read_settings
    from newsvane_services.cli.output import tell
    from newsvane_services.stack import starter
    from newsvane_spiders.sources.listed import has_own_sources

    up = "newsvane up" + (f" --home {shlex.quote(str(home))}" if home else "")
    make_home(home := find_home(home))
    offer = "Search feeds find most of a company's news, but tell Bing whom you watch."
    if search is None and sys.stdin.isatty() and not (home / SETTINGS_FILE).exists():
        search = typer.confirm(f"{offer} Use them?", err=True)
    written = [starter.write_settings(home, bool(search))]
    settings = read_settings(home)
    if settings.watchlist is None:
        written.append(starter.write_watchlist(home))
    if not has_own_sources(settings):
        written.append(starter.write_sources(home))
    for path in filter(None, written):
        tell(f"Wrote {path}")
    if not any(written):
        tell(f"{home} already has its settings, watchlist and sources. Nothing was changed.")
    if search is not False and not settings.crawl.search:
        tell(f'{offer} To use them, set search = ["bing"] under [crawl] in {SETTINGS_FILE}.')
    tell(f"Edit the files, then run `{up}`.")


@app.command()
def status(home: Home = None, json: _Json = False) -> None:
    """Show the servers, roles, backlog, sources and deliveries. Fails if a server does not answer."""
    from newsvane_services.cli.output import tell
    from newsvane_services.stack.status import read_status
    from newsvane_services.stack.status_text import describe

    found = read_status(home)
    json = json or not sys.stdout.isatty()
    _show([found], describe(found), json)
    if found.problems:
        if json:
            tell(f"newsvane: {' '.join(found.problems)}")
        raise typer.Exit(1)


@app.command()
def topics(
    home: Home = None,
    json: _Json = False,
    script: Annotated[bool, typer.Option("--script", help="Print shell commands, also when piped.")] = False,
    check: Annotated[bool, typer.Option(help="Compare them with the Kafka that the settings name.")] = True,
) -> None:
    """Print and check the topics and ACLs that a Kafka must have. Creates nothing."""
    from newsvane.errors import NewsvaneError
    from newsvane.settings.load import load_settings
    from newsvane_services.stack import needs

    settings = load_settings(home)
    wanted = needs.needs_of(settings)
    try:
        if check and settings.kafka.servers:
            needs.check(settings, wanted)
    finally:  # What to ask for is wanted most when Kafka does not let us in yet.
        _show(wanted, needs.describe(wanted), as_json=json or not (script or sys.stdout.isatty()))
    if problems := [f"{need.name}: {problem}" for need in wanted for problem in need.problems or ()]:
        raise NewsvaneError("\n  ".join(["Kafka is not as newsvane needs it.", *problems]))


def _show(records: Sequence[object], text: list[str], as_json: bool) -> None:
    import msgspec

    from newsvane_services.cli.output import printable

    lines = (msgspec.json.encode(record).decode() for record in records) if as_json else map(printable, text)
    print("\n".join(lines))
