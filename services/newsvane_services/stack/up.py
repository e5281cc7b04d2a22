"""`newsvane up`: the servers, then the watchlist, then the roles, until it is told to stop."""

import logging
import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from newsvane.logs import UNDER_UP, setup_logging
from newsvane.settings import Settings
from newsvane.settings.environment import as_environment, as_values, secrets_of
from newsvane.settings.home import Running, find_home, make_home
from newsvane.settings.load import DEMO_TABLES, changed, read_settings
from newsvane.settings.servers import without_secrets
from newsvane_services.demo.setup import demo_settings, open_newsroom
from newsvane_services.stack import plan
from newsvane_services.stack.claim import announce, claim_home
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import Child
from newsvane_services.stack.redis import LocalRedis
from newsvane_services.stack.server import Server
from newsvane_services.stack.supervisor import Supervisor

log = logging.getLogger(__name__)
_SERVER_STAGE, _ROLE_STAGE = 0, 1
_START_SECONDS = 120


def up(home: Path | None, demo: bool, port: int | None, workers: int, only: str | None) -> None:
    home = find_home(home)
    settings = read_settings(home)
    if port is not None:
        settings = changed(settings, web={"port": port})
    parts = plan.choose(settings, only)
    setup_logging(settings, "up")
    _stop_on_signals()
    supervisor = Supervisor()
    with suppress(KeyboardInterrupt), claim_home(home), ExitStack() as stack:
        stack.callback(supervisor.stop)
        if "serve" in parts:  # Refuse now what would otherwise fail after the servers' start.
            settings.web.check_exposure()
            plan.web_port(settings.web)
        if demo:
            settings = demo_settings(settings)
            make_home(settings.home)
            newsroom, settings = stack.enter_context(open_newsroom(settings))
        servers, settings = _local_servers(settings, parts)
        for server in servers:
            server.install()
        log.info("Starting, with the data in %s", settings.home)
        for server in servers:
            supervisor.start(server.name, server.launch, _SERVER_STAGE)
        from newsvane_services.stack import prepare  # Slow, so it loads while the servers start.

        for server in servers:
            server.wait_until_ready()
        settings = prepare.prepare(settings, parts)
        url = None
        if "serve" in parts:
            settings = changed(settings, web={"port": plan.web_port(settings.web)})
            url = plan.web_address(settings.web)
        announce(home, Running(pid=os.getpid(), url=url, demo=demo, settings=_shared(settings, demo)))
        started = time.time()
        for command in plan.role_commands(parts, workers):
            launch = partial(
                Child,
                [sys.executable, "-P", "-m", "newsvane_services", *command],
                env=_environment(settings, demo),
            )
            supervisor.start(command[0], launch, _ROLE_STAGE)
        try:
            while time.time() - started < _START_SECONDS and not prepare.serving(
                settings, parts, url, started
            ):
                supervisor.check(starting=True)
                time.sleep(0.2)
            _greet(settings, parts, url, demo)
            if demo:
                newsroom.go_live()
            while True:
                supervisor.check()
                time.sleep(0.5)
        except KeyboardInterrupt:
            log.info("Stopping.")


def _stop_on_signals() -> None:
    # A second signal interrupts the orderly stop, and leaves the rest to the reaper.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _local_servers(settings: Settings, parts: Collection[str]) -> tuple[list[Server], Settings]:
    home = settings.home
    servers: list[Server] = []
    if "kafka" in parts:
        servers.append(
            kafka := LocalKafka(home / "kafka", plan.home_port(home, 0), voters=[plan.home_port(home, 1)])
        )
        settings = changed(settings, kafka={"servers": kafka.address})
    if "redis" in parts:
        servers.append(redis := LocalRedis(home / "redis", plan.home_port(home, 2)))
        settings = changed(settings, redis={"url": redis.url})
    return servers, settings


def _shared(settings: Settings, demo: bool) -> dict[str, Any]:
    """What other commands in this home need to know. A password from the environment stays off the disk."""
    values = as_values(settings)
    for table in DEMO_TABLES:
        for key, secret in secrets_of(getattr(settings, table)).items():
            if not (key == "url" and secret == without_secrets(secret)):
                del values[table][key]
    return values if demo else {table: values[table] for table in plan.SERVERS if table in values}


def _environment(settings: Settings, demo: bool) -> dict[str, str]:
    """A role reads the home's settings as any command does. A demo's roles see none of the user's."""
    ours = {"NEWSVANE_HOME": str(settings.home), "NEWSVANE_PROBE_PORT": "0", UNDER_UP: "1"}
    if not demo:
        return os.environ | ours | {"NEWSVANE_WEB_PORT": str(settings.web.port)}
    others = {name: value for name, value in os.environ.items() if not name.upper().startswith("NEWSVANE_")}
    return others | as_environment(settings) | ours


def _greet(settings: Settings, parts: Collection[str], url: str | None, demo: bool) -> None:
    if demo:
        log.info("This is a demo: every company and headline is invented.")
    elif settings.watchlist:
        log.info("Watching the companies in %s (edits apply at once).", settings.watchlist)
    if url:
        log.info("Open %s in a browser.", url)
    else:
        log.info("Running %s. `newsvane status` has the addresses.", ", ".join(parts))
    log.info("%sCtrl-C stops everything.", "Alerts also appear here. " * ("notifier" in parts))
