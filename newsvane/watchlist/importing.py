"""Publishes a watchlist file to the config topic, once or whenever it changes."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from newsvane.config.entries import Company, FollowedFile, Imported
from newsvane.config.log import ConfigLog, read_config, write_config
from newsvane.config.state import Config
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.identity import digest
from newsvane.kafka.writer import Writer, open_writer
from newsvane.records import encode
from newsvane.settings import Settings
from newsvane.watchlist.changes import Changes, plan_import
from newsvane.watchlist.file import read_companies, watchlist_path

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.5
_UNREAD = FollowedFile(id="watchlist")


def watchlist_problem(config: Config) -> str | None:
    """Why the followed file's latest edit is not in use, if it is not."""
    return _followed(config).problem


async def import_once(settings: Settings, path: Path | None = None) -> Changes:
    """Imports this file or, without one, the followed file if it exists and has changed."""
    followed = watchlist_path(settings)
    if path is None and not (settings.watchlist or followed.exists()):
        return Changes()
    rows = read_companies(path or followed)
    config = await read_config(settings)
    async with open_writer(settings) as writer:
        if path is None:
            return await _import_followed(settings, writer, config, rows, asked=False)
        if path.resolve() == followed.resolve():
            return await _import_followed(settings, writer, config, rows, asked=True)
        changes = plan_import(rows, config.of(Imported), config.of(Company), by_hand=True)
        await write_config(settings, writer, changes.put, changes.delete)
        return changes


async def keep_imported(
    settings: Settings,
    writer: Writer,
    config_log: ConfigLog,
    on_problem: Callable[[str | None], object] = lambda problem: None,
) -> None:
    """Follows the file. `on_problem` gets the reason for a refused edit, and None after a good one."""
    seen = _version(settings)
    handled = None if settings.watchlist or seen else seen
    while True:
        # Only a file that has stopped changing is read: half a file would remove the other half's companies.
        await asyncio.sleep(_POLL_SECONDS)
        before, seen = seen, _version(settings)
        if seen == before and seen != handled:
            try:
                on_problem(await _reload(settings, writer, await config_log.catch_up()))
                handled = seen
            except UnavailableError as error:
                log.warning("The watchlist waits to be imported. %s", error)


async def _reload(settings: Settings, writer: Writer, config: Config) -> str | None:
    try:
        rows = await asyncio.to_thread(read_companies, watchlist_path(settings))
    except NewsvaneError as error:
        problem = f"{error} The last good watchlist stays in use."
        log.error("%s", problem)
        if problem != watchlist_problem(config):
            await write_config(settings, writer, [replace(_followed(config), problem=problem)])
        return problem
    changes = await _import_followed(settings, writer, config, rows, asked=False)
    if changes.put or changes.delete:
        log.info("Imported the watchlist: %s.", changes)
    return None


async def _import_followed(
    settings: Settings, writer: Writer, config: Config, rows: list[Company], asked: bool
) -> Changes:
    state = replace(_UNREAD, digest=digest(encode(rows).decode()))
    changes = Changes()
    # A restart must not undo what `watchlist import` has brought from another file.
    if asked or state.digest != _followed(config).digest:
        changes = await asyncio.to_thread(
            plan_import, rows, config.of(Imported), config.of(Company), spare_by_hand=not asked
        )
    news = [] if state == _followed(config) else [state]
    await write_config(settings, writer, [*changes.put, *news], changes.delete)
    return changes


def _followed(config: Config) -> FollowedFile:
    return config.of(FollowedFile).get(_UNREAD.id, _UNREAD)


def _version(settings: Settings) -> tuple[int, ...]:
    try:
        status = watchlist_path(settings).stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
