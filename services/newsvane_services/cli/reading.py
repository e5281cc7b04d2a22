"""What the commands that read a file of headlines or reviews share."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from newsvane.errors import NewsvaneError

if TYPE_CHECKING:
    from newsvane.tables import Reading


class RowKind(StrEnum):
    headlines = "headlines"
    reviews = "reviews"


class DateOrder(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


FILE_HELP = "JSON Lines, CSV, xlsx or plain lines, gzipped or not; - for standard input."
Kind = Annotated[
    RowKind | None, typer.Option(help="What the rows are. Default: reviews if they have ratings.")
]
Dates = Annotated[DateOrder | None, typer.Option(help="How to read 02/03/2024, if no other date shows it.")]
Timezone = Annotated[str, typer.Option(help="The zone of times that name none, such as Europe/Amsterdam.")]


def reading(kind: RowKind | None, dates: DateOrder | None, timezone: str) -> "Reading":
    from datetime import UTC
    from zoneinfo import ZoneInfo

    from newsvane.tables import Reading

    try:
        zone = UTC if timezone == "UTC" else ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise NewsvaneError(f"{timezone!r} is no time zone. Name one such as Europe/Amsterdam.") from None
    return Reading(kind.value if kind else None, zone, dates.value if dates else None)


class BadRows:
    """Names bad rows as they pass, and fails the command once the good ones are done."""

    _NAMED = 100

    def __init__(self, file: str) -> None:
        from newsvane.tables import name_of

        self._name = name_of(file)
        self._count = 0

    def report(self, problem: str | None) -> None:
        from newsvane_services.cli.output import tell

        self._count += 1
        if self._count <= self._NAMED:
            tell(f"newsvane: {self._name}: {problem}")

    def finish(self, done: int, verb: str) -> None:
        if self._count:
            named = f" The first {self._NAMED} are named above." if self._count > self._NAMED else ""
            raise NewsvaneError(f"{self._count:,} of {done + self._count:,} rows were not {verb}.{named}")
