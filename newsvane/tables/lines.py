"""A stream as blocks of whole lines. A block is what has arrived, so a slow pipe is never kept waiting."""

import codecs
from collections.abc import Iterator
from io import BufferedIOBase
from typing import NamedTuple

from newsvane.errors import NewsvaneError

MAX_LINE = 16 * 2**20
_BLOCK = 2**20


class Block(NamedTuple):
    first: int
    """The number of the first line."""
    lines: list[str]


def read_blocks(stream: BufferedIOBase) -> Iterator[Block]:
    """Lines keep their ends. Bytes that are not UTF-8 stay in their line, for `unreadable` to find."""
    number, rest = 1, b""
    while (chunk := stream.read1(_BLOCK)) or rest:
        lines = (rest + chunk).splitlines(keepends=True)
        rest = lines.pop() if chunk and not chunk.endswith(b"\n") else b""
        if len(rest) > MAX_LINE:
            raise NewsvaneError(f"line {number + len(lines)} is longer than {MAX_LINE >> 20} MB.")
        if lines:
            if number == 1:
                lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
            yield Block(number, [line.decode(errors="surrogateescape") for line in lines])
            number += len(lines)


NOT_UTF8 = 'is not UTF-8 text. Save the file as "CSV UTF-8", as UTF-8 text or as xlsx'


def unreadable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def is_filler(line: str) -> bool:
    """An empty line, or the fence around text copied from a chat."""
    return line.isspace() or not line or line.startswith("```")
