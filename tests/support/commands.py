"""Runs `newsvane` in another process, with a test's settings."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from newsvane.settings.environment import as_environment
from newsvane_services.stack.process import Child

NEWSVANE = [sys.executable, "-m", "newsvane_services"]
_roles = []


def environment(settings, env=None):
    """`settings` may also be only a home folder. Those that are set override the home's newsvane.toml."""
    ours = {"NEWSVANE_HOME": str(settings)} if isinstance(settings, Path) else as_environment(settings)
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    return inherited | ours | {"PYTHONUNBUFFERED": "1"} | (env or {})


def run_cli(settings, *args, input=None, check=True, env=None, timeout=180):
    """Returns the finished process, with `stdout` and `stderr` as text."""
    done = subprocess.run(
        [*NEWSVANE, *map(str, args)],
        env=environment(settings, env),
        input=input or "",
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


class RoleProcess(Child):
    """`stop()` is SIGTERM, `kill()` is SIGKILL, and `process` is the Popen. Also a context manager."""

    def __init__(self, settings, args, env):
        self.home = getattr(settings, "home", settings)
        self._log = tempfile.NamedTemporaryFile("a")  # noqa: SIM115
        super().__init__([*NEWSVANE, *map(str, args)], self._log, environment(settings, env))

    @property
    def output(self):
        """Standard output and error so far."""
        return Path(self._log.name).read_text(errors="replace")

    def kill(self):
        self.finish()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        _roles.remove(self)
        print(f"--- newsvane {' '.join(self.process.args[3:])}\n{self.output[-6000:]}")  # Shown on a failure.


def start_role(settings, *args, env=None):
    _roles.append(role := RoleProcess(settings, args, env))
    return role


def stop_roles(settings):
    for role in [role for role in _roles if role.home == settings.home]:
        role.__exit__()
