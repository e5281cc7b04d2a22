"""What `train` writes beside the model, and the care that it takes of the folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newsvane.errors import NewsvaneError

CHECKPOINT, WORK, HISTORY, HELD_OUT = "checkpoint.pt", "work", "training.png", "held-out.jsonl"
_PART = ".part"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise NewsvaneError(f"Cannot use {error.filename or folder}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`: an interrupted run leaves no half of one."""
    yield (part := path.with_suffix(_PART))
    part.replace(path)


def check_free(folder: Path) -> None:
    """A folder may hold nothing, or what an unfinished run left."""
    unfinished = {CHECKPOINT, Path(CHECKPOINT).stem + _PART, WORK, HISTORY}
    if folder.is_dir() and any(path.name not in unfinished for path in folder.iterdir()):
        raise NewsvaneError(f"{folder} is not empty. Choose a new folder, or give --overwrite.")
