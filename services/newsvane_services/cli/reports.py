"""An evaluation on standard output: a line of JSON for each report when piped, else tables."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from newsvane.model import LABELS
from newsvane_services.cli.output import print_records, printable
from newsvane_training.evaluation.measures import Estimate, Figures
from newsvane_training.evaluation.report import Report

_SHOWN = 240  # characters of a text


def print_reports(reports: Sequence[Report]) -> None:
    if not sys.stdout.isatty():
        print_records(reports, ())
        return
    console = Console()
    for _, alike in groupby(reports, lambda report: report.target):
        for table in _tables(list(alike)):
            console.print(table, "")


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(title=Text(title), title_justify="left", title_style="bold", box=None, min_width=len(title))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    return table


def _shown(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:{sign}.3f} ({estimate.low:{sign}.2f} to {estimate.high:{sign}.2f})"


def _lines(figures: Figures) -> Iterator[tuple[str, int, Estimate | None]]:
    yield "accuracy", figures.rows, figures.accuracy
    yield "macro F1", figures.rows, figures.macro_f1
    for label, of_class in figures.classes.items():
        if of_class.rows:
            yield f"{label} precision", of_class.rows, of_class.precision
            yield f"{label} recall", of_class.rows, of_class.recall
            yield f"{label} F1", of_class.rows, of_class.f1


def _tables(reports: Sequence[Report]) -> Iterator[Table]:
    """The reports are of the same rows, and stand side by side."""
    first, names = reports[0], [report.model for report in reports]
    target = first.target.capitalize()
    groups = {"all languages": [report.overall for report in reports]}
    if len(first.languages) > 1:
        groups |= {lang: [report.languages[lang] for report in reports] for lang in first.languages}
    for group, figures in groups.items():
        lines = zip(*map(_lines, figures), strict=True)
        rows = [[*line[0][:2], *(_shown(each[2]) for each in line)] for line in lines]
        yield _table(printable(f"{target}, {group}, with 95% intervals"), ["", "rows", *names], rows)
    for report in reports:
        yield from _details(report)


def _details(report: Report) -> Iterator[Table]:
    confusion = [[label, *counts] for label, counts in zip(LABELS, report.overall.confusion, strict=True)]
    yield _table(f"Confusion of {report.model}", ["true \\ given", *LABELS], confusion)
    bins = [[f"{b.confidence:.2f}", f"{b.accuracy:.2f}", b.rows] for b in report.calibration]
    yield _table(f"Calibration error {report.calibration_error:.3f}", ["confidence", "right", "rows"], bins)
    if report.errors:
        errors = [
            [e.label, f"{e.given} {e.confidence:.2f}", f"{e.company}: " * bool(e.company) + e.text[:_SHOWN]]
            for e in report.errors
        ]
        yield _table("Worst errors", ["true", "given", "text"], errors)
    if gain := report.gain:
        gains = [[_shown(gain.accuracy, "+"), _shown(gain.macro_f1, "+")]]
        yield _table(f"Gain of {report.model} over {gain.over}", ["accuracy", "macro F1"], gains)
