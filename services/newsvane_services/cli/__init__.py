"""The `newsvane` command. Command modules import what is slow inside their functions."""

import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from newsvane import __version__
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
# A command that is not named here is listed in the last section.
_SECTIONS = {
    "Start": ("up", "init", "status"),
    "Watch": ("watchlist", "sources", "tail", "why", "mute", "notify"),
    "Files": ("score", "backtest", "fetch", "publish"),
    "Models": ("train", "evaluate"),
    "One role at a time": ("crawl", "worker", "alerter", "notifier", "serve"),
    "Upkeep": (),
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        others = [name for name in self.commands if not any(name in names for names in _SECTIONS.values())]
        width = max(map(len, self.commands))
        for section, names in _SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(100)) for name in names or others
            ]
            with formatter.section(section):
                formatter.write_dl(rows)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"newsvane {__version__}")
        raise typer.Exit


def _newsvane(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version)
    ] = False,
) -> None:
    """News sentiment for each company you watch. Try `newsvane up --demo`."""


def main() -> None:
    # Plain help, because importing Rich's takes longer than all the rest.
    app = typer.Typer(
        cls=_Commands,
        callback=_newsvane,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in _MODULES:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    try:
        app()
    except NewsvaneError as error:
        sys.exit(f"newsvane: {error}")
