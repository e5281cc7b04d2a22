"""Scores a file, with no Kafka or Redis."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsvane_services.cli.options import Home
from newsvane_services.cli.reading import FILE_HELP, BadRows, Dates, Kind, Timezone, reading

if TYPE_CHECKING:
    from newsvane.records import ScoredHeadline, ScoredReview
    from newsvane.scorer import Scorer
    from newsvane.tables import Input

app = typer.Typer()


@app.command()
def score(
    file: Annotated[str, typer.Argument(help=FILE_HELP)] = "-",
    watchlist: Annotated[Path | None, typer.Option(help="The companies. Default: the home's file.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder, for the kind of rows given.")] = None,
    kind: Kind = None,
    dates: Dates = None,
    timezone: Timezone = "UTC",
    home: Home = None,
) -> None:
    """Print one scored record for each row of a file, in order."""
    import gc
    import sys

    gc.set_threshold(100_000)  # Before the imports, which would set it off hundreds of times.

    from newsvane.records import Review
    from newsvane.scorer import Scorer
    from newsvane.settings.home import find_home
    from newsvane.settings.load import read_settings
    from newsvane.tables import read_inputs
    from newsvane_services.cli.output import Printer, tell
    from newsvane_services.cli.views import SCORED

    if file == "-" and sys.stdin.isatty():
        tell("Type a headline on each line, and end with Ctrl-D.")
    settings = read_settings(find_home(home))
    printer, bad, done = Printer(SCORED), BadRows(file), 0
    scorer = None
    for batch in read_inputs(file, reading(kind, dates, timezone)):
        good = [each for each in batch if each.record is not None]
        if good and scorer is None:
            folders = (settings.model, model or settings.review_model)
            if not isinstance(good[0].record, Review):
                folders = (model or settings.model, settings.review_model)
            scorer = Scorer(watchlist or settings.watchlist, *folders)
            gc.freeze()  # The collector would otherwise walk the model and the watchlist again and again.
        lines: list[Any] = _scored(scorer, good) if scorer and good else []
        done += len(good)
        if len(good) < len(batch):
            # A bad row keeps its place, so that line n of the output is always row n of the data.
            scored = iter(lines)
            lines = [next(scored) if e.record else {"row": e.number, "error": e.problem} for e in batch]
            for each in batch:
                if each.record is None:
                    bad.report(each.problem)
        printer.print(lines)
    bad.finish(done, "scored")


def _scored(scorer: "Scorer", inputs: list["Input"]) -> "list[ScoredHeadline] | list[ScoredReview]":
    from newsvane.records import Review

    records: list[Any] = [each.record for each in inputs]
    if isinstance(records[0], Review):
        return scorer.reviews(records)
    entities = [each.entities for each in inputs]
    return scorer.headlines(records, entities if entities.count(None) < len(entities) else None)
