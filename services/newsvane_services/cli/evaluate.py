"""Measures model folders."""

from pathlib import Path
from typing import Annotated

import typer

from newsvane_services.cli.labelling import (
    Classes,
    NegativeBelow,
    PositiveAbove,
    Scale,
    model_folder,
    ratings_of,
    tell_ratings,
)
from newsvane_services.cli.options import Home

app = typer.Typer()


@app.command()
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Texts with a label or a rating, as for `train`.")],
    model: Annotated[
        list[str] | None,
        typer.Option(help="A folder, or `bundled`. Give it twice to compare. Default: the model in use."),
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(help="A folder for confusion.png and calibration.png.")
    ] = None,
    errors: Annotated[int, typer.Option(min=0, help="How many of the worst errors to show.")] = 10,
    all_rows: Annotated[bool, typer.Option("--all-rows", help="Also rows whose split is not test.")] = False,
    classes: Classes = None,
    scale: Scale = None,
    negative_below: NegativeBelow = None,
    positive_above: PositiveAbove = None,
    home: Home = None,
) -> None:
    """Measure a model on labelled rows, or two side by side."""
    from newsvane.model import Model
    from newsvane.settings.home import find_home
    from newsvane.settings.load import read_settings
    from newsvane_services.cli.output import tell
    from newsvane_services.cli.reports import print_reports
    from newsvane_training import extra, outputs
    from newsvane_training.evaluation import report
    from newsvane_training.labelled.choosing import in_classes, kind_of
    from newsvane_training.labelled.files import read_labelled

    if plots:
        extra.require("--plots", "matplotlib")
    settings = read_settings(find_home(home))
    ratings, rows = ratings_of(settings, negative_below, positive_above, scale), []
    for file in files:
        found = read_labelled(file, ratings)
        tested = [row for row in found if row.part == "test"]
        if not all_rows and 0 < len(tested) < len(found):
            tell(f"{file}: measuring only the {len(tested):,} labels whose split is test.")
            found = tested
        elif any(row.part == "train" for row in found):
            tell(f"{file}: measuring rows whose split is train. They flatter a model that learned them.")
        rows += found
    tell_ratings(rows)
    rows = in_classes(rows, classes)
    in_use = settings.review_model if kind_of(rows) == "reviews" else settings.model
    models = [Model.load(model_folder("--model", name, rows)) for name in model or [str(in_use or "bundled")]]
    reports = report.evaluate(models, rows, classes, errors)
    print_reports(reports)
    if plots:
        from newsvane_training.evaluation.plots import plot_calibration, plot_confusion

        with outputs.writing_to(plots):
            plot_confusion(reports, plots / "confusion.png")
            plot_calibration(reports, plots / "calibration.png")
        tell(f"Wrote confusion.png and calibration.png to {plots}.")
