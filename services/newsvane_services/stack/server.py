"""What a local Kafka node and a local Redis share: a folder, a port, a log, and a process."""

import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from newsvane.errors import NewsvaneError
from newsvane_services.stack.process import Child

HOST = "127.0.0.1"
_START_SECONDS = 180


class Server(ABC):
    """After `stop` or `kill`, `start` brings it back on the same port with the same data."""

    name: str
    ready_line: bytes
    advice = ""

    def __init__(self, folder: Path, port: int) -> None:
        self.folder = folder.absolute()
        self.port = port
        self.log = self.folder / "server.log"
        self.child: Child | None = None

    @abstractmethod
    def install(self) -> list[str | Path]:
        """Fetches the program if it is missing, and returns the start of its command."""

    @abstractmethod
    def prepare(self) -> list[str | Path]:
        """Writes the configuration, and returns the whole command."""

    def launch(self) -> Child:
        """Starts the process without waiting for it to serve."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        command = self.prepare()
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        with self.log.open("ab") as output:
            self.child = Child(command, output)
        return self.child

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.ready_line not in (written := self.log.read_bytes()):
            if not (self.child and self.child.running) or time.monotonic() > deadline:
                self.kill()
                lines = written.decode(errors="replace").splitlines()
                last = "\n".join([line for line in lines if not line.startswith("\t")][-4:])
                raise NewsvaneError(
                    f"{self.name} did not start on port {self.port}. {self.log} ends:\n{last}{self.advice}"
                )
            time.sleep(0.05)

    def start(self) -> Self:
        self.launch()
        self.wait_until_ready()
        return self

    def stop(self) -> None:
        if self.child:
            self.child.stop()

    def kill(self) -> None:
        if self.child:
            self.child.finish()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()
