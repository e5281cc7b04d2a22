"""What `up` does between the servers' start and the roles': the topics and the watchlist."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import TypeVar

from newsvane.config.entries import Company, Imported
from newsvane.config.log import follow_config, read_config
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.topics import ensure_topics
from newsvane.kafka.writer import open_writer
from newsvane.settings import Settings
from newsvane.settings.load import changed
from newsvane.store.connection import open_store
from newsvane.store.roles import read_roles
from newsvane.watchlist.importing import import_once, keep_imported
from newsvane_services.stack import plan, starter
from newsvane_services.stack.status import dashboard_answers, redis_warnings

log = logging.getLogger(__name__)
Result = TypeVar("Result")


def prepare(settings: Settings, parts: Collection[str]) -> Settings:
    """Returns the settings with the starter watchlist, if nobody has ever given one."""
    if not settings.kafka.servers:
        return settings
    _patiently(partial(ensure_topics, settings))
    has_roles = any(role in parts for role in plan.ROLES)
    if has_roles:
        _patiently(lambda: asyncio.run(_check_redis(settings)))
    config = _patiently(lambda: asyncio.run(read_config(settings)))
    first_time = not (config.of(Company) or config.of(Imported))
    # On a shared Kafka, importing the starter list would replace the list that another home imported.
    if settings.watchlist is None and has_roles and first_time:
        settings = changed(settings, watchlist=starter.write_watchlist(settings.home))
    try:
        _patiently(lambda: asyncio.run(import_once(settings)))
    except NewsvaneError:
        if first_time:  # Otherwise the last good list stays in use, and the file's follower says why.
            raise
    if "serve" not in parts:  # Otherwise that role follows the file.
        threading.Thread(target=_follow_watchlist, args=(settings,), daemon=True).start()
    return settings


def serving(settings: Settings, parts: Collection[str], url: str | None, since: float) -> bool:
    """Whether the dashboard answers, and the other roles have got through their start."""
    waited_for = set(plan.ROLES).intersection(parts) - {"serve"}
    if url and not dashboard_answers(url):
        return False
    with suppress(NewsvaneError):
        return not waited_for or waited_for <= asyncio.run(_started_roles(settings, since))
    return False


async def _check_redis(settings: Settings) -> None:
    """A wrong password is refused here, once, and not by every role."""
    async with open_store(settings) as store:
        for warning in await redis_warnings(store):
            log.warning("%s", warning)


async def _started_roles(settings: Settings, since: float) -> set[str]:
    async with open_store(settings) as store:
        return {role.role for role in await read_roles(store) if role.seen > since}


def _patiently(attempt: Callable[[], Result]) -> Result:
    said = False
    while True:
        try:
            return attempt()
        except UnavailableError as error:
            if not said:
                log.warning("%s. Waiting for it.", str(error).rstrip("."))
            said = True
            time.sleep(1)


def _follow_watchlist(settings: Settings) -> None:
    async def follow() -> None:
        async with open_writer(settings) as writer, follow_config(settings) as config:
            await keep_imported(settings, writer, config)

    try:
        _patiently(lambda: asyncio.run(follow()))
    except NewsvaneError as error:
        log.error("Changes to the watchlist are no longer followed: %s", error)
