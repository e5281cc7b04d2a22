"""What `up` is to run, and on which ports."""

import zlib
from collections.abc import Collection
from pathlib import Path

from newsvane.errors import NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.web import WebSettings
from newsvane_services.stack.process import bind, free_port

SERVERS = ("kafka", "redis")
ROLES = ("worker", "alerter", "notifier", "serve", "crawl")


def choose(settings: Settings, only: str | None) -> list[str]:
    """The parts named, and the servers that they need, less the servers that the settings name."""
    everything = SERVERS + ROLES
    named = set(everything if only is None else only.lower().replace(",", " ").split())
    if not named or named - set(everything):
        unknown = ", ".join(sorted(named - set(everything)))
        raise NewsvaneError(f"--only takes some of {', '.join(everything)}; not {unknown!r}.")
    if named & set(ROLES):
        named |= set(SERVERS)
    external = {"kafka": settings.kafka.servers, "redis": settings.redis.url}
    parts = [part for part in everything if part in named and not external.get(part)]
    if not parts:
        raise NewsvaneError(f"Nothing to run: the settings name another server for {only}.")
    return parts


def role_commands(parts: Collection[str], workers: int) -> list[list[str]]:
    return [
        [role, "--terminal"] if role == "notifier" else [role]
        for role in ROLES
        if role in parts
        for _ in range(workers if role == "worker" else 1)
    ]


def home_port(home: Path, index: int) -> int:
    """Each home has its own few ports, the same at every start unless another program has taken them."""
    # Below the range from which the system numbers outgoing connections.
    return free_port(20_000 + zlib.crc32(bytes(home.resolve())) % 3000 * 4 + index)


def web_port(web: WebSettings) -> int:
    """A port that was asked for is used or refused. The default gives way to the next free one."""
    asked = "port" in web.model_fields_set
    try:
        if asked:
            return bind(web.host, web.port)
        return free_port(*range(web.port, web.port + 20), host=web.host)
    except OSError as error:
        raise NewsvaneError(
            f"Cannot listen on {web.host} port {web.port}: {str(error.strerror).partition(' (')[0]}. "
            "Choose another with --port."
        ) from error


def web_address(web: WebSettings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(web.host, web.host)
    return f"http://[{host}]:{web.port}" if ":" in host else f"http://{host}:{web.port}"
