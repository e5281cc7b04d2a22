"""Which news alerts, and where it goes."""

import os
import re
from collections import Counter
from datetime import time
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from newsvane.errors import NewsvaneError
from newsvane.records import Gravity, Risk
from newsvane.settings.section import Section

TERMINAL = "terminal"


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _site(value: str) -> str:
    """People paste a site's address for its name."""
    return re.sub(r"^(https?://)?(www\.)?", "", value).rstrip("/")


def _score(value: float) -> float:
    if not -1 <= value <= 0:
        raise ValueError("a threshold is a score from -1 to 0, such as -0.6")
    return value


_LOWER = BeforeValidator(_lower)
_LISTED = BeforeValidator(_listed)
Threshold = Annotated[float, AfterValidator(_score)]
Names = Annotated[tuple[Annotated[str, _LOWER], ...], _LISTED]
Period = Annotated[Literal["off", "hourly", "daily"], _LOWER]


class Rule(Section):
    """Covers the companies and groups that it names, or all. What it leaves unset comes from `[alerts]`."""

    name: str = Field(min_length=1)
    companies: Names = ()
    groups: Names = ()
    threshold: Threshold | None = None
    gravity: Annotated[Gravity, _LOWER] | None = None
    risks: Annotated[tuple[Annotated[Risk, _LOWER], ...], _LISTED] = ()
    languages: Annotated[tuple[Annotated[Literal["nl", "en", "fr"], _LOWER], ...], _LISTED] = ()
    sources: Annotated[tuple[Annotated[str, _LOWER, AfterValidator(_site)], ...], _LISTED] = ()
    destinations: Names = ()
    daily_cap: int | None = Field(default=None, ge=0)
    spike: bool | None = None


class Destination(Section):
    """An Apprise `url`, or a JSON `webhook` signed with `secret`. With neither, it is the terminal."""

    name: Annotated[str, _LOWER] = Field(pattern=r"^[a-z0-9_.-]{1,64}$")
    url: SecretStr | None = None
    webhook: SecretStr | None = None
    secret: SecretStr | None = None
    per_minute: int | None = Field(default=None, ge=0)
    digest: Period | None = None
    all_clear: bool | None = None
    timeout: float = Field(default=10, gt=0)

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if (self.url is not None) + (self.webhook is not None) != (self.name != TERMINAL):
            raise ValueError(
                f"a destination needs either url or webhook, and the name {TERMINAL} takes neither"
            )
        return self

    @property
    def kind(self) -> Literal["apprise", "webhook", "terminal"]:
        return "apprise" if self.url else "webhook" if self.webhook else "terminal"


class AlertSettings(Section):
    threshold: Threshold = -0.5
    gravity: Annotated[Gravity, _LOWER] = "material"
    daily_cap: int = Field(default=3, ge=0)
    max_age_hours: float = Field(default=24, gt=0, le=24 * 35)
    escalate_outlets: int = Field(default=10, ge=0)
    spike: bool = True
    spike_stories: int = Field(default=6, ge=2)
    spike_factor: float = Field(default=4, ge=1)
    failing_hours: float = Field(default=6, ge=0, le=24 * 35)
    silence_hours: float = Field(default=72, ge=0, le=24 * 35)
    rules: tuple[Rule, ...] = ()

    digest: Period = "daily"
    digest_at: time = time(8)
    all_clear: bool = False
    timezone: ZoneInfo | None = None
    away_hours: float = Field(default=2, gt=0, le=24 * 35)
    away_wait_seconds: float = Field(default=30, ge=0, le=600)
    heartbeat: SecretStr | None = None
    heartbeat_seconds: float = Field(default=60, ge=1)

    terminal: bool = False
    url: SecretStr | None = None
    webhook: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    destinations: tuple[Destination, ...] = ()

    def all_destinations(self) -> list[Destination]:
        """Those of the file, those set by one variable, and the terminal if asked for or alone."""
        found = list(self.destinations)
        if self.url:
            found.append(Destination(name="apprise", url=self.url))
        if self.webhook:
            found.append(Destination(name="webhook", webhook=self.webhook, secret=self.webhook_secret))
        if (self.terminal or not found) and all(one.name != TERMINAL for one in found):
            found.append(Destination(name=TERMINAL))
        return found

    @model_validator(mode="after")
    def _names(self) -> Self:
        names = [destination.name for destination in self.all_destinations()]
        for what, used in ("destinations", names), ("rules", [rule.name for rule in self.rules]):
            if twice := [name for name, count in Counter(used).items() if count > 1]:
                raise ValueError(f"two {what} are named {twice[0]!r}")
        # A role that is not given the variables of these two must still start.
        known = {*names, TERMINAL, "apprise", "webhook"}
        for rule in self.rules:
            if unknown := [name for name in rule.destinations if name not in known]:
                raise ValueError(f"the rule {rule.name!r} names the unknown destination {unknown[0]!r}")
        return self


def reveal(secret: SecretStr) -> str:
    """The secret, with each ${NAME} taken from the environment. Only the role that uses it needs them set."""

    def variable(match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1])):
            raise NewsvaneError(f"The alert settings use the variable {match[1]}, which is not set.")
        return value

    return re.sub(r"\$\{(\w+)\}", variable, secret.get_secret_value()).strip()
