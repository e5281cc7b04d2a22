"""The `newsvane` command. Command modules import what is slow inside their functions."""

import sys
from importlib import import_module

import typer

from newsvane.errors import NewsvaneError

# Each module has a Typer `app`, whose commands become top-level ones.
_MODULES = (
    "stack",
    "crawl",
    "worker",
    "serve",
    "alerts",
    "backtest",
    "score",
    "publish",
    "tail",
    "watchlist",
    "train",
    "evaluate",
    "backup",
)


def main() -> None:
    app = typer.Typer(
        help="News sentiment for each company you watch.", no_args_is_help=True, add_completion=False
    )
    for module in _MODULES:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    try:
        app()
    except NewsvaneError as error:
        sys.exit(f"newsvane: {error}")
