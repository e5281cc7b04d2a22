"""Sends a file of headlines or reviews to its topic."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane_services.cli.options import Home
from newsvane_services.cli.reading import FILE_HELP, BadRows, Dates, Kind, Timezone, reading

if TYPE_CHECKING:
    from newsvane.kafka.writer import Message
    from newsvane.settings import Settings
    from newsvane.tables import Input

app = typer.Typer()


@app.command()
def publish(
    file: Annotated[str, typer.Argument(help=FILE_HELP)],
    backfill: Annotated[
        bool, typer.Option("--backfill", help="History: count it, and raise no alert.")
    ] = False,
    kind: Kind = None,
    dates: Dates = None,
    timezone: Timezone = "UTC",
    home: Home = None,
) -> None:
    """Send a file of headlines or reviews to be scored. Sending it twice counts it once."""
    import asyncio

    from newsvane.settings.load import load_settings
    from newsvane.tables import read_inputs

    batches = read_inputs(file, reading(kind, dates, timezone))
    bad = BadRows(file)
    bad.finish(asyncio.run(_send(load_settings(home), batches, backfill, bad)), "published")


async def _send(settings: "Settings", batches: Iterator[list["Input"]], backfill: bool, bad: BadRows) -> int:
    from itertools import chain

    from newsvane.errors import NewsvaneError
    from newsvane.kafka.topics import ensure_topics
    from newsvane.kafka.writer import open_writer
    from newsvane.records import Review
    from newsvane_services.cli.output import tell

    first = next(batches, [])  # A file that cannot be read is told before Kafka is waited for.
    ensure_topics(settings)
    topic, sent = settings.kafka.topic("headlines"), 0
    async with open_writer(settings) as writer:
        try:
            for batch in chain([first], batches):
                if any(isinstance(each.record, Review) for each in batch):
                    topic = settings.kafka.topic("reviews")
                messages = _messages(batch, backfill, bad)
                await writer.send({topic: messages})
                sent += len(messages)
        except NewsvaneError as error:
            raise NewsvaneError(
                f"{error} {sent:,} rows were published. Sending them again is safe."
            ) from error
    tell(f"Published {sent:,} {'row' if sent == 1 else 'rows'} to {topic}.")
    return sent


def _messages(batch: list["Input"], backfill: bool, bad: BadRows) -> list["Message"]:
    from newsvane.identity import record_id
    from newsvane.intake import MAX_RECORD
    from newsvane.records import encode

    messages: list[Message] = []
    for each in batch:
        record = each.record
        if record is None:
            bad.report(each.problem)
            continue
        record.id = record_id(record)
        record.backfill |= backfill
        if len(value := encode(record)) > MAX_RECORD:
            bad.report(f"row {each.number} takes more than {MAX_RECORD:,} bytes.")
        else:
            messages.append((record.id.encode(), value))
    return messages
