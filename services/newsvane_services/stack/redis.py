"""A real Redis or Valkey on loopback."""

from collections.abc import Mapping
from pathlib import Path

from newsvane_services.stack import install
from newsvane_services.stack.process import free_port
from newsvane_services.stack.server import HOST, Server


class LocalRedis(Server):
    name = "Redis"
    ready_line = b"Ready to accept connections"
    advice = "\nIf its files are damaged, delete that folder: the counts and alerts are restored from Kafka."

    def __init__(self, folder: Path, port: int | None = None, options: Mapping[str, str] | None = None):
        super().__init__(folder, port or free_port())
        self.options = dict(options or {})

    @property
    def url(self) -> str:
        return f"redis://{HOST}:{self.port}/0"

    def install(self) -> list[str | Path]:
        return [install.redis_server()]

    def prepare(self) -> list[str | Path]:
        options = {
            "bind": HOST,
            "port": str(self.port),
            "dir": str(self.folder),
            "appendonly": "yes",
            "save": "",
            "maxmemory-policy": "noeviction",
            "hz": "2",
        } | self.options
        return [*self.install(), *(word for o, value in options.items() for word in (f"--{o}", value))]
