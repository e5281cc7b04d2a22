"""Finds and reads the settings."""

import difflib
import logging
import os
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsError

from newsvane.errors import NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.environment import as_values, secrets_of
from newsvane.settings.home import SETTINGS_FILE, find_home, read_running

log = logging.getLogger(__name__)
Place = tuple[str | int, ...]
DEMO_TABLES = ("kafka", "redis", "web")  # Those that a demo takes from the user's settings.
# A line copied from a web page has no-break spaces around its key.
_BEFORE_QUOTES = re.compile(r"^[^\"'\n]+", re.M)


class ExactSettings(Settings):
    """Settings that the environment does not override."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)


def changed(settings: Settings, **changes: Any) -> Settings:
    """A validated copy. A table's other keys stay: `changed(settings, web={"port": 80})`."""
    values = as_values(settings)
    for name, value in changes.items():
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    return ExactSettings(**values)


def load_settings(home: Path | None = None) -> Settings:
    """The home's settings, with the servers of its running `up` where they name none."""
    home = find_home(home)
    running = read_running(home)
    settings = read_settings(home)
    if running is None:
        return settings
    if running.demo:
        log.warning("Using the demo that runs in %s, not your own data.", home)
        tables = {
            table: secrets_of(getattr(settings, table)) | running.settings.get(table, {})
            for table in DEMO_TABLES
        }
        return ExactSettings(**running.settings | tables)
    values = as_values(settings)
    for table, address in (("kafka", "servers"), ("redis", "url")):
        if not values.get(table, {}).get(address):
            values[table] = running.settings.get(table, {}) | values.get(table, {})
    return ExactSettings(**values)


def read_settings(home: Path) -> Settings:
    """What the file and the environment say, and no more."""
    file = home / SETTINGS_FILE
    values = _read_file(file)
    _warn_of_misspelt_variables()
    try:
        typed = Settings(**values, home=home)
    except ValidationError as error:
        raise NewsvaneError("\n".join(_explain(file, problem) for problem in error.errors()[:10])) from None
    except SettingsError as error:
        tables = tuple(
            f"NEWSVANE_{name.upper()}" for name in Settings.model_fields if f'"{name}"' in str(error)
        )
        names = " or ".join(name for name in os.environ if name.startswith(tables))
        raise NewsvaneError(f'{names} sets a list or a table, so it must hold JSON: ["a", "b"].') from None
    settings: Settings = _anchored(typed, home, ())
    return settings.model_copy(update={"home": home, "watchlist": settings.watchlist or watchlist_in(home)})


def watchlist_in(home: Path) -> Path | None:
    found = [path for path in (home / "watchlist.csv", home / "watchlist.xlsx") if path.exists()]
    if len(found) > 1:
        raise NewsvaneError(
            f"{home} holds both watchlist.csv and watchlist.xlsx. "
            f'Remove one, or set watchlist = "watchlist.xlsx" in {SETTINGS_FILE}.'
        )
    return found[0] if found else None


def _read_file(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(
            _BEFORE_QUOTES.sub(lambda part: part[0].replace("\xa0", " "), file.read_text("utf-8-sig"))
        )
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise NewsvaneError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise NewsvaneError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NewsvaneError(
            f'{file} is not valid TOML: {error}. A line reads key = "text", key = 0.5 or key = true, '
            "with straight quotes and no backslash. Each key and [table] appears once."
        ) from None
    for key in values:
        # These would reach the constructor as its own arguments.
        if key.lower() == "home" or key.startswith("_"):
            raise NewsvaneError(f"{file}: {key} cannot be set here. The home is --home or NEWSVANE_HOME.")
    return values


def _warn_of_misspelt_variables() -> None:
    """Only a warning, and only for a near miss: users keep variables of their own under our prefix."""
    known = {"_".join(["NEWSVANE", *key]).upper() for key in known_keys(Settings) if len(key) < 3}
    for name in os.environ:
        if name.startswith("NEWSVANE_") and name not in known:
            ending = name.removeprefix("NEWSVANE")
            meant = [one for one in sorted(known) if one.endswith(ending)]
            if meant := meant or difflib.get_close_matches(name, known, 1, 0.93):
                log.warning("%s is no setting. Did you mean %s?", name, " or ".join(meant))


def _variable(place: Place) -> str | None:
    """The environment variable that gave this setting, if one did."""
    names = ("_".join(["NEWSVANE", *map(str, place[:depth])]).upper() for depth in (2, 1))
    return next((name for name in names if os.environ.get(name)), None)


def _anchored(value: Any, home: Path, place: Place) -> Any:
    """A relative path starts at the home or, if it was typed in the environment, at the working folder."""
    if isinstance(value, Path):
        if _variable(place):
            return Path(os.path.expanduser(value)).absolute()
        return home / os.path.expanduser(value) if value.parts else None  # An empty text sets nothing.
    if isinstance(value, BaseModel):
        fields = {name: getattr(value, name) for name in value.model_fields_set}
        return value.model_copy(update=_anchored(fields, home, place))
    if isinstance(value, dict):
        return {key: _anchored(item, home, (*place, key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_anchored(item, home, place) for item in value)
    return value


def _explain(file: Path, problem: ErrorDetails) -> str:
    """Names where, which key and why. Never the value, which may be a secret."""
    place = tuple(part for part in problem["loc"] if part != "[key]")
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if problem["type"] == "extra_forbidden":
        cause = "no such setting." + _suggestion(place)
    elif problem["type"] == "model_type":
        cause = f"must be a table, such as [{key}]."
    elif problem["type"] in ("tuple_type", "list_type"):
        cause = f'must be a list: ["a", "b"], or one [[{key}]] table for each item.'
    else:
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    return f"{_variable(place) or file}: {key}: {cause}"


def _suggestion(place: Place) -> str:
    known = known_keys(Settings)
    table, name = tuple(part for part in place[:-1] if isinstance(part, str)), str(place[-1]).lower()
    close = difflib.get_close_matches(name, [key[-1] for key in known if key[:-1] == table], 1, 0.75)
    if close:
        return f" Did you mean {close[0]}?"
    if (name,) in known:
        return " It belongs above the first [table]."
    tables = [f"[{'.'.join(key[:-1])}]" for key in known if key[-1] == name]
    return f" It belongs under {' or '.join(tables)}." if tables else ""


def known_keys(kind: Any, place: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return [
            key
            for name, field in kind.model_fields.items()
            for key in [(*place, name), *known_keys(field.annotation, (*place, name))]
        ]
    return [key for inner in get_args(kind) for key in known_keys(inner, place)]
