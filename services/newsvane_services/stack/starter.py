"""The files that a new home starts with. None is ever overwritten."""

from importlib.resources import files
from pathlib import Path

from newsvane.errors import NewsvaneError
from newsvane.settings.home import SETTINGS_FILE, write_private

_BUNDLED = files("newsvane") / "bundled"
_SEARCH = b'search = ["bing"]'


def write_settings(home: Path, search: bool) -> Path | None:
    """Each of these returns the file if it wrote it."""
    text = (_BUNDLED / "starter" / SETTINGS_FILE).read_bytes()
    return _write(home / SETTINGS_FILE, text.replace(b"# " + _SEARCH, _SEARCH) if search else text)


def write_watchlist(home: Path) -> Path | None:
    return _write(home / "watchlist.csv", (_BUNDLED / "starter" / "watchlist.csv").read_bytes())


def write_sources(home: Path) -> Path | None:
    return _write(home / "sources.opml", (_BUNDLED / "sources.opml").read_bytes())


def _write(path: Path, content: bytes) -> Path | None:
    if path.exists() or path.is_symlink():
        return None
    try:
        write_private(path, content)
    except OSError as error:
        raise NewsvaneError(f"Cannot write {path}: {error.strerror}.") from error
    return path
