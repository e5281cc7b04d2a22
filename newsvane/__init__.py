"""News sentiment for each company named, in Dutch, English and French."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsvane.client import subscribe
    from newsvane.errors import NewsvaneError
    from newsvane.scorer import Scorer
    from newsvane.watchlist import Watchlist

__all__ = ["NewsvaneError", "Scorer", "Watchlist", "subscribe"]
__version__ = "0.1.0"

# onnxruntime reports its use to Microsoft, under a device id, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {"NewsvaneError": "errors", "Scorer": "scorer", "Watchlist": "watchlist", "subscribe": "client"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command pays only for what it needs.
    if name not in _MODULES:
        raise AttributeError(f"module 'newsvane' has no attribute {name!r}")
    return getattr(import_module(f"newsvane.{_MODULES[name]}"), name)
