"""Makes a model folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvane.errors import NewsvaneError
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
from newsvane_training.recipes import RECIPES, recipe_named

if TYPE_CHECKING:
    from newsvane_training.bigru import Epoch
    from newsvane_training.labelled.rows import Labelled
    from newsvane_training.labelled.split import Split
    from newsvane_training.training import Job

app = typer.Typer()


@app.command()
def train(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Texts with a label or a rating: CSV, xlsx or JSON Lines.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The model folder to write.")] = None,
    recipe: Annotated[str, typer.Option(help=f"One of {', '.join(RECIPES)}.")] = "bigru",
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="For bigru: bundled (the default), bundled-headlines, bundled-reviews, scratch or a folder.",
        ),
    ] = None,
    topic: Annotated[
        Literal["reviews", "scored.reviews"] | None, typer.Option(help="Learn this topic's rated reviews.")
    ] = None,
    corrections: Annotated[
        bool, typer.Option("--corrections", help="Learn the corrections made in the dashboard.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only print the rows, with their labels and split.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model that is in --out.")
    ] = False,
    classes: Classes = None,
    scale: Scale = None,
    negative_below: NegativeBelow = None,
    positive_above: PositiveAbove = None,
    balance: Annotated[bool, typer.Option(help="Train on equally many rows of each label.")] = False,
    dev: Annotated[float, typer.Option(help="The share that decides when to stop.", min=0, max=1)] = 0.1,
    test: Annotated[float, typer.Option(help="The share that measures the result.", min=0, max=1)] = 0.1,
    epochs: Annotated[
        int | None, typer.Option(help="At most this many. Default: the recipe's.", min=1)
    ] = None,
    patience: Annotated[int, typer.Option(help="Stop after this many epochs without progress.", min=1)] = 2,
    folds: Annotated[int, typer.Option(help="How many, for naive-bayes and svm.", min=2)] = 10,
    seed: Annotated[int, typer.Option(help="Decides the split and the training.", min=0, max=2**32 - 1)] = 0,
    home: Home = None,
) -> None:
    """Train a model on your own labels or ratings. The same command resumes an interrupted run."""
    import asyncio

    from newsvane.settings.home import find_home
    from newsvane.settings.load import load_settings, read_settings
    from newsvane_services.cli.output import print_records, tell
    from newsvane_training import extra, outputs
    from newsvane_training.labelled import choosing
    from newsvane_training.labelled.files import as_record, read_labelled

    chosen, files = recipe_named(recipe), files or []
    if not (files or topic or corrections):
        raise NewsvaneError("Give a file to train on, or --topic reviews, or --corrections.")
    if start not in (None, "scratch") and chosen.name != "bigru":
        raise NewsvaneError(f"Only bigru can start from a model; {chosen.name} starts from scratch.")
    if chosen.classes and classes not in (None, chosen.classes):
        raise NewsvaneError(
            f"{chosen.name} has {chosen.classes} classes. For {classes}, use bigru or cnn-lstm."
        )
    if not dry_run:
        extra.require(f"The recipe {chosen.name}", *chosen.needs)
        if (out is None) != (chosen.kind == "linear"):
            need = "needs --out, the folder to write" if out is None else "is only measured: leave out --out"
            raise NewsvaneError(f"{chosen.name} {need}.")
        if out and not overwrite:
            outputs.check_free(out)
    if chosen.kind == "bundled":
        if dry_run or not out or len(files) != 1 or not files[0].is_dir() or topic or corrections:
            raise NewsvaneError(f"{chosen.name} takes one folder of data sets and --out, and nothing else.")
        return _reproduce(chosen.name, files[0], out)

    settings = load_settings(home) if topic or corrections else read_settings(find_home(home))
    ratings, classes = ratings_of(settings, negative_below, positive_above, scale), chosen.classes or classes
    rows, corrected = [row for file in files for row in read_labelled(file, ratings)], []
    if topic or corrections:
        from newsvane_training.labelled.topics import read_corrections, read_reviews

        rows += asyncio.run(read_reviews(settings, topic, ratings)) if topic else []
        corrected = asyncio.run(read_corrections(settings)) if corrections else []
    tell_ratings(rows)
    if chosen.name != "bigru":
        rows, corrected = choosing.tones(rows + corrected, chosen.name), []
    rows, corrected = choosing.in_classes(rows, classes), choosing.in_classes(corrected, classes)
    if chosen.kind == "linear" and not dry_run:
        return _cross_validate(chosen.name, rows, folds, balance, seed)

    parts = choosing.parts_of(rows, corrected, dev, test, balance or chosen.balanced, seed)
    for name, part in parts._asdict().items():
        tell(f"{name}: {choosing.summary(part)}")
    if dry_run or out is None:
        return print_records(map(as_record, (r for part in parts for r in part)), ("split", "label", "text"))

    from newsvane_training.training import Job

    fresh = start == "scratch" or chosen.name != "bigru"
    folder = None if fresh else model_folder("--from", start or "bundled", parts.train)
    with outputs.writing_to(out):
        return _train(Job(chosen.name, out, folder, classes, epochs, patience, seed), parts)


def _tell_epoch(epoch: "Epoch") -> None:
    from newsvane_services.cli.output import tell

    line = f"Epoch {epoch.number}: loss {epoch.loss:.3f}, accuracy {epoch.accuracy:.3f}"
    if epoch.dev_loss is not None:
        line += f"; on dev {epoch.dev_loss:.3f} and {epoch.dev_accuracy:.3f}"
    tell(line)


def _train(job: "Job", parts: "Split") -> None:
    import msgspec

    from newsvane.model import Model
    from newsvane_services.cli.output import tell
    from newsvane_services.cli.reports import print_reports
    from newsvane_training import outputs, training
    from newsvane_training.evaluation.report import evaluate
    from newsvane_training.labelled.files import as_record

    before = [Model.load(job.start)] if job.start else []
    if (job.out / outputs.CHECKPOINT).exists():
        tell(f"Going on from {job.out / outputs.CHECKPOINT}.")
    elif job.start:
        tell(f"Starting from {before[0].name}, in {job.start}.")
    name = training.train(job, parts, _tell_epoch)
    held_out = msgspec.json.Encoder().encode_lines([as_record(row) for row in parts.test])
    (job.out / outputs.HELD_OUT).write_bytes(held_out)
    tell(f"Wrote {name} to {job.out}.")
    if not parts.test:
        tell("No rows were held out, so these figures are of the rows that it learned, and flatter it.")
    print_reports(evaluate([*before, Model.load(job.out)], parts.test or parts.train, job.classes, errors=0))


def _cross_validate(recipe: str, rows: "list[Labelled]", count: int, balance: bool, seed: int) -> None:
    from newsvane_services.cli.output import print_records
    from newsvane_training.classic.linear import cross_validate
    from newsvane_training.labelled.split import balanced, folds

    columns = {
        **{name: name for name in ("recipe", "features", "folds", "rows")},
        "accuracy": lambda found: f"{found.accuracy:.2%} ± {found.deviation:.2%}",
        "macro F1": lambda found: f"{found.macro_f1:.3f}",
    }
    print_records(
        cross_validate(recipe, folds(balanced(rows, seed) if balance else rows, count, seed)), columns
    )


def _reproduce(recipe: str, data: Path, out: Path) -> None:
    import logging
    from importlib import import_module

    from newsvane_services.cli.output import tell
    from newsvane_training import outputs

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("newsvane_training").setLevel(logging.INFO)
    module = import_module(f"newsvane_training.{recipe.removeprefix('bundled-')}.recipe")
    with outputs.writing_to(out):
        module.reproduce(data, out, out / outputs.WORK)
    tell(f"Wrote the model to {out}. The steps on the way are in {out / outputs.WORK}, which may be deleted.")
