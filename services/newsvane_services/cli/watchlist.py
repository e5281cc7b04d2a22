"""Commands for the companies that are watched."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane.errors import NewsvaneError
from newsvane_services.cli.options import Home

if TYPE_CHECKING:
    from newsvane.config.entries import Company
    from newsvane.settings import Settings
    from newsvane.watchlist.coverage import Coverage, Survey

app = typer.Typer()
commands = typer.Typer(help="Import, list and check the companies you watch.", no_args_is_help=True)
app.add_typer(commands, name="watchlist")

File = Annotated[Path | None, typer.Argument(help="A watchlist file. Default: the one in use.")]


@commands.command("import")
def import_(file: File = None, home: Home = None) -> None:
    """Publish a file's differences from the last import. Edits made in the dashboard survive."""
    import asyncio

    from newsvane.kafka.topics import ensure_topics
    from newsvane.settings.load import load_settings
    from newsvane.watchlist.file import read_companies, watchlist_path
    from newsvane.watchlist.importing import import_once
    from newsvane_services.cli.output import print_records, tell

    settings = load_settings(home)
    file = file or watchlist_path(settings)
    if not file.is_file():
        raise NewsvaneError(f"There is no file {file}.")
    read_companies(file)  # A broken file is told before Kafka is waited for.
    ensure_topics(settings)
    changes = asyncio.run(import_once(settings, file))
    listed = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    records = (
        {"change": change, "id": c.id, "name": c.name} for change, some in listed.items() for c in some
    )
    print_records(records, ["change", "id", "name"])
    tell(f"Imported {file}: {changes}.")


@commands.command("list")
def list_(file: File = None, home: Home = None) -> None:
    """Print the companies that are watched, or how a file is read."""
    from newsvane.settings.load import load_settings
    from newsvane_services.cli.output import print_records

    columns = ["id", "name", "aliases", "ticker", "require", "exclude", "group"]
    print_records(_companies(load_settings(home), file), columns)


@commands.command()
def check(
    file: File = None,
    headlines: Annotated[str | None, typer.Option(help="A file to look in, and not the stored news.")] = None,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to look in the stored news.")] = 7,
    home: Home = None,
) -> None:
    """Show each company's recent hits, and suggest the aliases that would find more."""
    import asyncio

    from newsvane.settings.load import load_settings
    from newsvane.watchlist import Watchlist
    from newsvane.watchlist.coverage import Survey
    from newsvane_services.cli.output import print_records, tell

    settings = load_settings(home)
    survey = Survey(Watchlist(_companies(settings, file)))
    if headlines:
        _survey_file(survey, headlines)
    elif settings.kafka.servers:
        asyncio.run(_survey_stored(survey, settings, days))
    else:
        tell("There is no stored news to look in. Run `newsvane up`, or pass --headlines FILE.")
    report = survey.report()
    unseen = sum(not each.hits for each in report)
    columns = {
        "company": "name",
        "hits": "hits",
        "doubted": "doubted",
        "add as alias?": _aliases,
        "latest": _latest,
    }
    print_records(report, columns)  # type: ignore[arg-type]
    tell(f"{unseen} of {len(report)} companies have no hit in {len(survey):,} headlines.")


def _companies(settings: "Settings", file: Path | None) -> list["Company"]:
    """Those of the file; else those in use; else, with no Kafka, those of the home's file."""
    from newsvane.config.entries import Company
    from newsvane.watchlist.file import read_companies, watchlist_path, with_ids

    if file or not settings.kafka.servers:
        return with_ids(read_companies(file or watchlist_path(settings)))

    import asyncio

    from newsvane.config.log import read_config
    from newsvane.watchlist.importing import watchlist_problem
    from newsvane_services.cli.output import tell

    config = asyncio.run(read_config(settings))
    if problem := watchlist_problem(config):
        tell(problem)
    if not config.of(Company):
        tell("No company is watched yet. Add some with `newsvane watchlist import FILE`.")
    return sorted(config.of(Company).values(), key=lambda company: company.id)


def _survey_file(survey: "Survey", file: str) -> None:
    from newsvane.tables import Columns, read_batches
    from newsvane.tables.records import TEXT_FIELDS

    for rows in read_batches(file, Columns(TEXT_FIELDS, required=list(TEXT_FIELDS))):
        survey.add([str(text) for row in rows if (text := row.values.get("title") or row.values.get("text"))])


async def _survey_stored(survey: "Survey", settings: "Settings", days: int) -> None:
    from datetime import UTC, datetime, timedelta

    from newsvane.kafka.scan import scan
    from newsvane.selection import Selection

    scored = Selection("scored")
    since = datetime.now(UTC) - timedelta(days=days)
    async for batch in scan(settings, [settings.kafka.topic(scored.topic)], since=since):
        batch.sort(key=lambda record: record.timestamp)
        survey.add([record.title for each in batch if (record := scored.pick(each.value))])


def _aliases(coverage: "Coverage") -> list[str]:
    return [f"{each.alias} (+{each.hits})" for each in coverage.suggestions]


def _latest(coverage: "Coverage") -> list[str]:
    return coverage.examples[:1]
