"""Sets, ends and lists mutes."""

import re
from datetime import UTC, datetime, timedelta
from operator import attrgetter

from newsvane.config.entries import Company, Mute
from newsvane.config.log import read_config, write_config
from newsvane.config.state import Config
from newsvane.errors import NewsvaneError
from newsvane.kafka.writer import open_writer
from newsvane.settings import Settings
from newsvane.store.alerts import read_mentions
from newsvane.store.alerts.write import MAX_MENTIONS
from newsvane.store.connection import open_store
from newsvane_streams.alerter.mutes import new_mute
from newsvane_streams.alerter.policy import names_of

_LENGTH = re.compile(r"(\d{1,7}(?:[.,]\d+)?)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
LONGEST_HOURS = 366 * 24


def parse_length(text: str) -> timedelta:
    match = _LENGTH.fullmatch(text.strip().lower())
    seconds = float(match[1].replace(",", ".")) * _SECONDS[match[2][0]] if match else 0
    if not 0 < seconds <= LONGEST_HOURS * _SECONDS["h"]:
        raise NewsvaneError(f"--for takes a time such as 90m, 12h, 3d or 2w, of up to a year, not {text!r}.")
    return timedelta(seconds=seconds)


def active_mutes(config: Config) -> list[Mute]:
    """The first to end comes first."""
    now = datetime.now(UTC)
    return sorted((mute for mute in config.of(Mute).values() if mute.until > now), key=attrgetter("until"))


async def change_mutes(
    settings: Settings, name: str | None, story: str | None, duration: timedelta | None
) -> list[Mute]:
    """Mutes for `duration`, or with none ends the mute. Returns the mutes then in force."""
    config = await read_config(settings)
    mutes = {mute.id: mute for mute in active_mutes(config)}
    if name is None and (story or duration is None):
        raise NewsvaneError("Name the company too: newsvane mute COMPANY --story ID.")
    if name is not None:
        company = _company(config, name)
        mute = new_mute(company.id, story, duration or timedelta())
        if duration:
            if story:
                await _check_story(settings, company, story)
            mutes[mute.id] = mute
        elif not mutes.pop(mute.id, None):
            raise NewsvaneError(f"{f'The story {story} of ' if story else ''}{company.name} is not muted.")
        ended = [old for old in config.of(Mute).values() if old.id not in mutes]
        async with open_writer(settings) as writer:
            await write_config(settings, writer, [mute] if duration else [], ended)
    return sorted(mutes.values(), key=attrgetter("until"))


def _company(config: Config, name: str) -> Company:
    wanted, companies = name.strip().lower(), config.of(Company).values()
    found = [company for company in companies if wanted in (company.id.lower(), company.name.lower())]
    found = found or [company for company in companies if wanted in names_of(company)]
    if not found:
        raise NewsvaneError(f"{name!r} is not on the watchlist.")
    if len(found) > 1:
        raise NewsvaneError(f"{name!r} could be {' or '.join(company.id for company in found)}. Give the id.")
    return found[0]


async def _check_story(settings: Settings, company: Company, story: str) -> None:
    async with open_store(settings) as store:
        page = await read_mentions(store, company.id, limit=MAX_MENTIONS)
    if all(decision.story != story for decision in page.items):
        raise NewsvaneError(f"{company.name} has no story {story!r}. `newsvane why URL` shows an article's.")
