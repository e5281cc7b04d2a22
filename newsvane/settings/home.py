"""The home folder: where it is, its format version, and what a running `up` says of itself there."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_data_path

from newsvane.errors import FormatError, NewsvaneError

FORMAT = 1
SETTINGS_FILE = "newsvane.toml"
LOCK_FILE = "up.lock"
RUNNING_FILE = "up.json"
_FORMAT_FILE = "format"


class Running(msgspec.Struct, kw_only=True):
    """`settings` holds the kafka and redis tables of `up` or, for a demo, all of them. It holds no secret."""

    pid: int
    url: str | None
    demo: bool
    settings: dict[str, Any]


def find_home(home: Path | None = None) -> Path:
    """Refuses a folder in another format. It need not exist, and nothing is written."""
    home = Path(home or os.environ.get("NEWSVANE_HOME") or user_data_path("newsvane")).expanduser().absolute()
    try:
        found = (home / _FORMAT_FILE).read_text(errors="replace").strip()
    except FileNotFoundError:
        return home
    except OSError as error:
        raise NewsvaneError(f"Cannot use {home} as the home folder: {error.strerror}.") from error
    if found != str(FORMAT):
        raise FormatError(f"The home folder {home}", found[:20], FORMAT)
    return home


def make_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (home / _FORMAT_FILE).exists():
            write_private(home / _FORMAT_FILE, b"%d\n" % FORMAT)
    except OSError as error:
        raise NewsvaneError(f"Cannot write to the home folder {home}: {error.strerror}.") from error


def write_private(path: Path, content: bytes) -> None:
    """Only the owner may read the file, and nobody sees half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def is_claimed(home: Path) -> bool:
    """Whether an `up` holds the home's lock, which it does from before it is ready until it has ended."""
    with suppress(OSError), (home / LOCK_FILE).open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def read_running(home: Path) -> Running | None:
    """What a killed `up` left behind is ignored."""
    with suppress(OSError):
        if is_claimed(home):
            return msgspec.json.decode((home / RUNNING_FILE).read_bytes(), type=Running)
    return None
