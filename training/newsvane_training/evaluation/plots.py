"""Pictures of a training run and of an evaluation."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from newsvane.model import LABELS
from newsvane_training.evaluation.report import Report

if TYPE_CHECKING:
    from newsvane_training.bigru import Epoch


def plot_history(history: Sequence["Epoch"], path: Path) -> None:
    figure = Figure((9, 3.5), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for name, field in (("train", measure), ("dev", f"dev_{measure}")):
            values = [getattr(epoch, field) for epoch in history]
            if None not in values:
                axes.plot([epoch.number for epoch in history], values, marker="o", label=name)
        axes.set(xlabel="epoch", title=measure.capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend()
    figure.savefig(path)


def plot_confusion(reports: Sequence[Report], path: Path) -> None:
    figure = Figure((4.2 * len(reports), 4), layout="constrained")
    for axes, report in zip(figure.subplots(1, len(reports), squeeze=False)[0], reports, strict=True):
        counts = np.array(report.overall.confusion)
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (true, given), count in np.ndenumerate(counts):
            colour = "white" if shares[true, given] > 0.6 else "black"
            axes.text(given, true, f"{count:,}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(LABELS)), LABELS)
        axes.set_yticks(range(len(LABELS)), LABELS)
        axes.set(xlabel="given", ylabel="true", title=f"{report.model}, {report.target}")
    figure.savefig(path)


def plot_calibration(reports: Sequence[Report], path: Path) -> None:
    figure = Figure((5.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for report in reports:
        points = [(each.confidence, each.accuracy) for each in report.calibration]
        name = f"{report.model}, {report.target} (error {report.calibration_error:.3f})"
        axes.plot(*zip(*points, strict=True), marker="o", label=name)
    axes.set(xlabel="confidence", ylabel="share right", title="Calibration", xlim=(0.3, 1.02), ylim=(0, 1.02))
    axes.legend(loc="lower right")
    figure.savefig(path)
