"""One `up` at a time in a home, and the note by which other commands find it."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from newsvane.errors import NewsvaneError
from newsvane.records import encode
from newsvane.settings.home import LOCK_FILE, RUNNING_FILE, Running, make_home, read_running, write_private
from newsvane_services.stack.process import start_reaper


@contextmanager
def claim_home(home: Path) -> Iterator[None]:
    make_home(home)
    if read_running(home):
        raise _taken(home)
    note = home / RUNNING_FILE
    try:
        note.unlink(missing_ok=True)
        lock, children = (home / LOCK_FILE).open("ab"), (home / "children.lock").open("ab")
    except OSError as error:
        raise NewsvaneError(f"Cannot write to the home folder {home}: {error.strerror}.") from error
    with lock, children:
        if not _lock(lock, seconds=1):  # Other commands hold it for an instant, to see whether we do.
            raise _taken(home)
        # The reaper keeps this second lock until the children of a killed `up` have let go of the data.
        if not _lock(children, seconds=30):
            raise NewsvaneError(f"The processes of an earlier `newsvane up` are still stopping in {home}.")
        start_reaper(holding=[children.fileno()])
        try:
            yield
        finally:
            note.unlink(missing_ok=True)


def announce(home: Path, running: Running) -> None:
    write_private(home / RUNNING_FILE, encode(running))


def _lock(file: IO[bytes], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        else:
            return True
    return False


def _taken(home: Path) -> NewsvaneError:
    running = read_running(home)
    where = f" (process {running.pid}{f', {running.url}' if running.url else ''})" if running else ""
    return NewsvaneError(
        f"`newsvane up` is already running in {home}{where}. Stop it, or give another --home."
    )
