"""Commands that raise alerts and deliver them."""

from typing import Annotated

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()


@app.command()
def alerter(home: Home = None) -> None:
    """Group mentions into stories, and decide which of them alert."""
    from newsvane.settings.load import load_settings
    from newsvane_streams.alerter.role import run_alerter

    run_alerter(load_settings(home))


@app.command()
def notifier(
    home: Home = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Also print each alert here.")] = False,
) -> None:
    """Deliver alerts and digests. With no destination in the settings, print them."""
    from newsvane.settings.load import load_settings
    from newsvane_services.notifier.role import run_notifier

    settings = load_settings(home)
    if terminal:
        settings.alerts = settings.alerts.model_copy(update={"terminal": True})
    run_notifier(settings)


@app.command()
def notify(
    home: Home = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test message to each.")] = False,
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Only this destination.")] = None,
) -> None:
    """Show how delivery to each destination is going, or test it."""
    import asyncio

    from newsvane.errors import NewsvaneError
    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import print_records
    from newsvane_services.notifier.checks import delivery_health, send_tests

    settings = load_settings(home)
    known = settings.alerts.all_destinations()
    chosen = [destination for destination in known if to is None or destination.name == to.lower()]
    if not chosen:
        raise NewsvaneError(f"No destination is named {to!r}. There is: {', '.join(d.name for d in known)}.")
    if not test:
        columns = ["name", "kind", "delivered", "delivered_at", "failures", "error"]
        print_records(asyncio.run(delivery_health(settings, chosen)), columns)
        return
    results = asyncio.run(send_tests(settings, chosen))
    print_records(results, ["name", "kind", "ok", "error"])
    if failed := [result.name for result in results if not result.ok]:
        raise NewsvaneError(f"The test did not reach {', '.join(failed)}.")


@app.command()
def why(
    article: Annotated[
        str, typer.Argument(metavar="URL|ID", help="An article's address or id, or an alert's id.")
    ],
    home: Home = None,
) -> None:
    """Tell why an article did or did not alert."""
    import asyncio

    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import print_records
    from newsvane_services.decisions.why import explain_article

    columns = ["company", "decision", "explanation", "score", "gravity", "words", "story", "title"]
    print_records(asyncio.run(explain_article(load_settings(home), article.strip())), columns)


@app.command()
def mute(
    company: Annotated[
        str | None, typer.Argument(help="Its name or id. Without one, list the mutes.")
    ] = None,
    home: Home = None,
    story: Annotated[str | None, typer.Option(metavar="ID", help="Only this story of it.")] = None,
    length: Annotated[str, typer.Option("--for", metavar="TIME", help="Such as 90m, 12h, 3d or 2w.")] = "24h",
    off: Annotated[bool, typer.Option("--off", help="End the mute now.")] = False,
) -> None:
    """Silence a company, or one of its stories, for a time."""
    import asyncio

    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import print_records
    from newsvane_services.decisions.muting import change_mutes, parse_length

    duration = parse_length(length)
    mutes = asyncio.run(change_mutes(load_settings(home), company, story, None if off else duration))
    print_records(mutes, ["company", "story", "until"])
