"""A model folder: `model.json` names the format, the architecture and each file's checksum."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsvane.errors import FormatError, NewsvaneError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT = 1
MANIFEST = "model.json"
BUNDLED = Path(__file__).parent.parent / "bundled"


@dataclass(frozen=True)
class Folder:
    """A model folder's verified content."""

    architecture: str
    settings: Mapping[str, Any]
    files: Mapping[str, bytes]
    name: str

    def session(self, file: str) -> "InferenceSession":
        """One thread: workers multiply as processes, and idle threads would spin."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
        return onnxruntime.InferenceSession(self.files[file], options, ["CPUExecutionProvider"])


def _name(architecture: str, settings: Mapping[str, Any], checksums: Mapping[str, str]) -> str:
    content = json.dumps([settings, checksums], sort_keys=True).encode()
    return f"{architecture}-{hashlib.sha256(content).hexdigest()[:8]}"


def write_folder(
    path: Path, architecture: str, files: Mapping[str, bytes], settings: Mapping[str, Any]
) -> str:
    """Write a model and return its name. The manifest goes last, so half a model never loads."""
    path.mkdir(parents=True, exist_ok=True)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    name = _name(architecture, settings, checksums)
    manifest = {
        "format": FORMAT,
        "name": name,
        "architecture": architecture,
        "settings": settings,
        "sha256": checksums,
    }
    everything = {**files, MANIFEST: json.dumps(manifest, indent=2).encode() + b"\n"}
    for file, content in everything.items():
        (path / f"{file}.part").write_bytes(content)
    for file in everything:
        (path / f"{file}.part").replace(path / file)
    return name


def read_folder(path: Path) -> Folder:
    """Read a model, refusing one that is damaged or of another format."""
    if not (path / MANIFEST).is_file():
        raise NewsvaneError(f"{path} is not a model folder: it has no {MANIFEST}.")
    damaged = f"The model in {path} is damaged"
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise FormatError(f"The model in {path}", manifest["format"], FORMAT)
        architecture, settings = manifest["architecture"], manifest["settings"]
        if manifest["name"] != _name(architecture, settings, manifest["sha256"]):
            raise NewsvaneError(f"{damaged}: {MANIFEST} was changed after it was written.")
        files = {file: (path / Path(file).name).read_bytes() for file in manifest["sha256"]}
    except OSError as error:
        raise NewsvaneError(f"{damaged}: {error.filename}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise NewsvaneError(f"{damaged}: {MANIFEST} cannot be read ({error!r}).") from error
    for file, content in files.items():
        if hashlib.sha256(content).hexdigest() != manifest["sha256"][file]:
            raise NewsvaneError(f"{damaged}: {file} does not match its checksum.")
    return Folder(architecture, settings, files, manifest["name"])
