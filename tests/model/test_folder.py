import json
import shutil

import pytest

from newsvane.errors import FormatError, NewsvaneError
from newsvane.model import Model
from newsvane.model.folder import BUNDLED, write_folder


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "headlines", tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_bundled_model_is_under_25_megabytes():
    paths = [*(BUNDLED / "headlines").iterdir(), BUNDLED / "languages.npy"]
    assert sum(path.stat().st_size for path in paths) < 25e6


def test_a_copy_keeps_its_name_and_other_weights_get_another(folder, model, tmp_path):
    assert Model.load(folder).name == model.name
    assert write_folder(tmp_path, "bigru", {"w": b"1"}, {}) != write_folder(
        tmp_path, "bigru", {"w": b"2"}, {}
    )


@pytest.mark.parametrize("file", ["weights.npz", "network.onnx", "model.json"])
@pytest.mark.parametrize("harm", ["truncated", "missing"])
def test_a_damaged_file_is_refused_by_name(folder, file, harm):
    if harm == "missing":
        (folder / file).unlink()
    else:
        (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(NewsvaneError, match=file):
        Model.load(folder)


@pytest.mark.parametrize("changes", [{"settings": {}}, {"sha256": {}}, {"sha256": 3}, {"architecture": []}])
def test_an_edited_manifest_is_refused(folder, changes):
    edit_manifest(folder, **changes)
    with pytest.raises(NewsvaneError, match="damaged"):
        Model.load(folder)


def test_another_format_is_refused(folder):
    edit_manifest(folder, format=99)
    with pytest.raises(FormatError, match="99"):
        Model.load(folder)


def test_an_unknown_architecture_is_refused(tmp_path):
    write_folder(tmp_path, "mamba", {}, {})
    with pytest.raises(NewsvaneError, match="mamba"):
        Model.load(tmp_path)
