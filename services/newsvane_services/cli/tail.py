"""Follows a topic."""

from typing import TYPE_CHECKING, Annotated

import typer

from newsvane_services.cli.options import Home

if TYPE_CHECKING:
    from datetime import datetime

    from newsvane.selection import Selection
    from newsvane.settings import Settings

app = typer.Typer()


@app.command()
def tail(
    topic: Annotated[str, typer.Argument(help="scored, reviews, mentions, decisions, alerts or dead.")],
    company: Annotated[list[str] | None, typer.Option(help="A name or an id. May be repeated.")] = None,
    label: Annotated[
        list[str] | None, typer.Option(help="negative, neutral or positive. May be repeated.")
    ] = None,
    from_beginning: Annotated[
        bool, typer.Option("--from-beginning", help="Start at the oldest record.")
    ] = False,
    follow: Annotated[bool, typer.Option(help="--no-follow prints what is there, and stops.")] = True,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many records.")] = None,
    home: Home = None,
) -> None:
    """Print a topic's records as they arrive."""
    from datetime import UTC, datetime

    since = None if from_beginning or not follow else datetime.now(UTC)

    import asyncio

    from newsvane.selection import Selection
    from newsvane.settings.load import load_settings

    selection = Selection(topic, company, label)
    asyncio.run(_tail(load_settings(home), selection, since, follow, limit))


async def _tail(
    settings: "Settings", selection: "Selection", since: "datetime | None", follow: bool, limit: int | None
) -> None:
    from contextlib import aclosing

    from newsvane.kafka.scan import scan
    from newsvane_services.cli import views
    from newsvane_services.cli.output import Printer, tell

    others = {
        "mentions": views.MENTIONS,
        "decisions": views.DECISIONS,
        "alerts": views.ALERTS,
        "dead": views.DEAD,
    }
    printer = Printer(others.get(selection.topic, views.SCORED))
    topic = settings.kafka.topic(selection.topic)
    if since:
        tell(f"Waiting for new records on {topic}. --from-beginning shows the earlier ones.")
    async with aclosing(scan(settings, [topic], since=since, follow=follow)) as batches:
        async for batch in batches:
            batch.sort(key=lambda record: record.timestamp)
            records = [record for each in batch if (record := selection.pick(each.value))][:limit]
            printer.print(records)
            if limit and not (limit := limit - len(records)):
                return
