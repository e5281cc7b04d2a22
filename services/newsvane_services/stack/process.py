"""Child processes that never outlive this one."""

import atexit
import os
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

_reaper: subprocess.Popen[bytes] | None = None


def start_reaper(holding: Sequence[int] = ()) -> subprocess.Popen[bytes]:
    """The first call starts it. It keeps the descriptors in `holding` open until every child is gone."""
    global _reaper
    if _reaper is None:
        _reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("reaper.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            pass_fds=holding,
            start_new_session=True,
        )
        atexit.register(_reaper.communicate)
    return _reaper


def _tell_reaper(line: str) -> None:
    if pipe := start_reaper().stdin:
        with suppress(BrokenPipeError):
            pipe.write(f"{line}\n".encode())


class Child:
    """Runs in a session of its own, so that Ctrl-C reaches only the parent, which stops things in order."""

    def __init__(
        self,
        command: Sequence[str | Path],
        output: IO[Any] | int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        start_reaper()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=None if output is None else subprocess.STDOUT,
            env=env,
            start_new_session=True,
        )
        self.pid = self.process.pid
        self._reaped = False
        _tell_reaper(f"+{self.pid}")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        self.process.terminate()
        self.finish(grace=20)

    def finish(self, grace: float = 0) -> None:
        """Gives it `grace` seconds to end, then kills what is left of its process group."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        if not self._reaped:
            self._reaped = True
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()
            _tell_reaper(f"-{self.pid}")


_handed_out: set[int] = set()


def free_port(*preferred: int | None, host: str = "127.0.0.1") -> int:
    """The first free one of the preferred ports, else any that this process has not chosen before."""
    # Below the range that the system hands out, where another socket could take it before its server starts.
    others = {10_000 + secrets.randbelow(10_000) for _ in range(50)} - _handed_out
    for port in (*filter(None, preferred), *others):
        with suppress(OSError):
            _handed_out.add(bind(host, port))
            return port
    return bind(host, 0)


def bind(host: str, port: int) -> int:
    """Listens for an instant, and returns the port. Raises OSError if it is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as probe:
        return int(probe.getsockname()[1])
