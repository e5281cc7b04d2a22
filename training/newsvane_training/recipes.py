"""The recipes by name, and what each asks of the rows. Importing this needs no `train` extra."""

from dataclasses import dataclass
from typing import Literal

from newsvane.errors import NewsvaneError

_TORCH = ("torch", "onnx", "matplotlib")


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: Literal["network", "linear", "bundled"]
    needs: tuple[str, ...]
    classes: int | None = None
    balanced: bool = False


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("bigru", "network", _TORCH),
        Recipe("bigru-classic", "network", _TORCH, classes=2, balanced=True),
        Recipe("cnn-lstm", "network", _TORCH),
        Recipe("naive-bayes", "linear", ("sklearn",)),
        Recipe("svm", "linear", ("sklearn",)),
        Recipe("bundled-headlines", "bundled", (*_TORCH, "sklearn", "transformers")),
        Recipe("bundled-reviews", "bundled", (*_TORCH, "sklearn", "transformers")),
    )
}


def recipe_named(name: str) -> Recipe:
    if name.lower() not in RECIPES:
        raise NewsvaneError(f"There is no recipe {name!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[name.lower()]
