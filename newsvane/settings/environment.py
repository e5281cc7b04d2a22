"""Hands settings to another process."""

import json
from typing import Any

from pydantic import BaseModel, Secret, SecretStr
from pydantic_core import to_jsonable_python

from newsvane.settings import Settings


def as_values(settings: Settings) -> dict[str, Any]:
    """Every setting that is set, secrets included, as plain JSON values."""
    return dict(_plain(settings.model_dump(exclude_unset=True, by_alias=True)))


def as_environment(settings: Settings) -> dict[str, str]:
    """The NEWSVANE_* variables that give the same settings."""
    return {
        f"NEWSVANE_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in as_values(settings).items()
        if value is not None
    }


def secrets_of(table: BaseModel) -> dict[str, str]:
    return {key: value.get_secret_value() for key, value in table if isinstance(value, SecretStr)}


def _plain(value: Any) -> Any:
    if isinstance(value, SecretStr | Secret):
        return _plain(value.get_secret_value())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return to_jsonable_python(value, fallback=str)
