"""What users typed, as JSON Lines: one `{"kind": …, "entry": …}` a line."""

from collections.abc import Iterable, Iterator

import msgspec

from newsvane.config.entries import KINDS, Entry, Marker
from newsvane.config.state import Config
from newsvane.errors import NewsvaneError
from newsvane.records import Reader, encode


class _Line(msgspec.Struct):
    kind: str
    entry: msgspec.Raw


def export_lines(config: Config) -> Iterator[bytes]:
    for name, kind in KINDS.items():
        if kind is not Marker:  # Markers describe one installation's topics.
            for _, entry in sorted(config.of(kind).items()):
                yield encode({"kind": name, "entry": entry}) + b"\n"


def parse_lines(lines: Iterable[str]) -> list[Entry]:
    """Every entry, or an error, so that a damaged backup changes nothing."""
    readers, entries = {name: Reader(kind) for name, kind in KINDS.items()}, []
    for number, text in enumerate(lines, 1):
        if text.strip():
            try:
                line = msgspec.json.decode(text, type=_Line)
                entries.append(readers[line.kind](bytes(line.entry)))
            except KeyError as error:
                raise NewsvaneError(f"Line {number} of the backup has an unknown kind, {error}.") from error
            except msgspec.DecodeError as error:
                raise NewsvaneError(
                    f"Line {number} is not from `newsvane config export`: {error}."
                ) from error
    return entries
