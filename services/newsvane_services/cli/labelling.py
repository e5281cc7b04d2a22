"""Options that `train` and `evaluate` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane.errors import NewsvaneError

if TYPE_CHECKING:
    from newsvane.settings import Settings
    from newsvane_training.labelled.rows import Labelled, Ratings

Classes = Annotated[int | None, typer.Option(min=2, max=3, help="With 2, neutral rows are left out.")]
Scale = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="LOW HIGH", help="The ends of ratings that bring none."),
]
NegativeBelow = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="A rating under this place on its scale is negative. Default: 0.25."),
]
PositiveAbove = Annotated[
    float | None, typer.Option(min=0, max=1, help="A rating over this place is positive. Default: 0.75.")
]


def ratings_of(
    settings: "Settings", below: float | None, above: float | None, scale: tuple[float, float] | None
) -> "Ratings":
    from newsvane_training.labelled.rows import Ratings

    asked = (below, above, scale) != (None, None, None)
    below = settings.train.negative_below if below is None else below
    above = settings.train.positive_above if above is None else above
    if not below <= above:
        raise NewsvaneError(f"A rating cannot be negative below {below:g} and positive above {above:g}.")
    return Ratings(below, above, scale, overrule=asked)


def tell_ratings(rows: "list[Labelled]") -> None:
    from newsvane_services.cli.output import tell
    from newsvane_training.labelled.choosing import rating_summary

    if said := rating_summary(rows):
        tell(f"Ratings: {said}.")


def model_folder(option: str, name: str, rows: "list[Labelled]") -> Path:
    """`bundled` is the bundled model that suits the rows."""
    from newsvane.model.folder import BUNDLED
    from newsvane_services.cli.output import tell
    from newsvane_training.labelled.choosing import kind_of

    if name == "bundled":
        kind = kind_of(rows)
        other = "reviews" if kind == "headlines" else "headlines"
        tell(f"Taking the rows for {kind}. If they are {other}, name the model: {option} bundled-{other}.")
        return BUNDLED / kind
    if name in ("bundled-headlines", "bundled-reviews"):
        return BUNDLED / name.removeprefix("bundled-")
    return Path(name)
