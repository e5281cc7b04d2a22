"""Options that `train` and `evaluate` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane.errors import NewsvaneError

if TYPE_CHECKING:
    from newsvane.settings import Settings
    from newsvane_training.labelled.rows import Labelled, Ratings

_PANEL = "Labels"
Classes = Annotated[
    int | None, typer.Option(min=2, max=3, help="With 2, neutral rows are left out.", rich_help_panel=_PANEL)
]
Scale = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="LOW HIGH", help="The ends of ratings that bring none.", rich_help_panel=_PANEL),
]
NegativeBelow = Annotated[
    float | None,
    typer.Option(
        min=0, max=1, help="A place on the scale, from 0 to 1. Default: 0.25.", rich_help_panel=_PANEL
    ),
]
PositiveAbove = Annotated[
    float | None, typer.Option(min=0, max=1, help="Default: 0.75.", rich_help_panel=_PANEL)
]


def ratings_of(
    settings: "Settings", below: float | None, above: float | None, scale: tuple[float, float] | None
) -> "Ratings":
    from newsvane_training.labelled.rows import Ratings

    below = settings.train.negative_below if below is None else below
    above = settings.train.positive_above if above is None else above
    if not below <= above:
        raise NewsvaneError(f"A rating cannot be negative below {below:g} and positive above {above:g}.")
    return Ratings(below, above, scale)


def tell_ratings(rows: "list[Labelled]") -> None:
    from newsvane_services.cli.output import tell
    from newsvane_training.labelled.choosing import rating_summary

    if said := rating_summary(rows):
        tell(f"Ratings: {said}.")


def model_folder(name: str, rows: "list[Labelled]") -> Path:
    """`bundled` is the bundled model that suits the rows."""
    from newsvane.model.folder import BUNDLED
    from newsvane_training.labelled.choosing import kind_of

    if name == "bundled":
        return BUNDLED / kind_of(rows)
    if name in ("bundled-headlines", "bundled-reviews"):
        return BUNDLED / name.removeprefix("bundled-")
    return Path(name)
