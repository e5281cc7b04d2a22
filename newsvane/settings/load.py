"""Finds and reads the settings."""

import os
import tomllib
from pathlib import Path

from platformdirs import user_data_path

from newsvane.settings import Settings


def load_settings(home: Path | None = None) -> Settings:
    home = home or Path(os.environ.get("NEWSVANE_HOME") or user_data_path("newsvane"))
    file = home / "newsvane.toml"
    values = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    return Settings(**values, home=home).model_copy(update={"home": home})
