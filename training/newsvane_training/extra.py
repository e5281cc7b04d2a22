"""Name the `train` extra before an import of it fails."""

from importlib.util import find_spec

from newsvane.errors import NewsvaneError


def require(doing: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise NewsvaneError(
            f"{doing} needs {', '.join(missing)}, from the `train` extra: pip install 'newsvane[train]'"
        )
