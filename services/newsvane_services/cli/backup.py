"""Commands that back up what users typed."""

import sys
from typing import Annotated

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()
config = typer.Typer(help="Back up and restore companies, mutes and corrections.", no_args_is_help=True)
app.add_typer(config, name="config")


@config.command("export")
def export(home: Home = None) -> None:
    """Print them as JSON Lines."""
    import asyncio

    from newsvane.config.backup import export_lines
    from newsvane.config.log import read_config
    from newsvane.settings.load import load_settings

    sys.stdout.buffer.writelines(export_lines(asyncio.run(read_config(load_settings(home)))))


@config.command("import")
def restore(
    file: Annotated[
        typer.FileText, typer.Argument(help="An export, or - for standard input.", encoding="utf-8-sig")
    ],
    home: Home = None,
) -> None:
    """Add an export's entries, replacing those with the same id."""
    import asyncio

    from newsvane.config.backup import parse_lines
    from newsvane.config.log import write_config
    from newsvane.errors import NewsvaneError
    from newsvane.kafka.topics import ensure_topics
    from newsvane.kafka.writer import open_writer
    from newsvane.settings.load import load_settings

    try:
        settings, entries = load_settings(home), parse_lines(file)
    except UnicodeDecodeError as error:
        raise NewsvaneError(f"{file.name} is not UTF-8 text.") from error
    ensure_topics(settings)

    async def run() -> None:
        async with open_writer(settings) as writer:
            await write_config(settings, writer, entries)

    asyncio.run(run())
    typer.echo(f"Imported {len(entries):,} entries.", err=True)
