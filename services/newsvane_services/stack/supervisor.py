"""Starts processes again when they end, and stops them in order."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from newsvane.errors import NewsvaneError
from newsvane_services.stack.process import Child

log = logging.getLogger(__name__)
_LONGEST_PAUSE = 30
_HEALTHY_AFTER = 30
_GRACE_SECONDS = 10


def next_pause(last_pause: float, ran_for: float) -> float:
    """A process that had been well starts again almost at once; one that keeps failing, ever more slowly."""
    return 0.5 if ran_for >= _HEALTHY_AFTER else min(_LONGEST_PAUSE, max(0.5, last_pause * 2))


@dataclass
class _Service:
    name: str
    stage: int
    launch: Callable[[], Child]
    child: Child
    started: float = field(default_factory=time.monotonic)
    pause: float = 0
    due: float | None = None


class Supervisor:
    def __init__(self) -> None:
        self._services: list[_Service] = []

    def start(self, name: str, launch: Callable[[], Child], stage: int) -> None:
        """A higher stage is stopped before a lower one, which it needs to finish its work."""
        self._services.append(_Service(name, stage, launch, launch()))

    def check(self, starting: bool = False) -> None:
        """While `starting`, a failure ends everything: it is a mistake that only the user can mend."""
        now = time.monotonic()
        for service in self._services:
            if service.due is not None and now >= service.due:
                service.child, service.started, service.due = service.launch(), now, None
            elif service.due is None and not service.child.running:
                service.child.finish()
                code = service.child.process.returncode
                if starting and code > 0:
                    raise NewsvaneError(f"Stopped, because {service.name} could not start.")
                service.pause = next_pause(service.pause, now - service.started)
                service.due = now + service.pause
                how = f"was ended by signal {-code}" if code < 0 else f"stopped with status {code}"
                log.warning("%s %s. Starting it again in %g s.", service.name, how, service.pause)

    def stop(self) -> None:
        for stage in sorted({service.stage for service in self._services}, reverse=True):
            children = [service.child for service in self._services if service.stage == stage]
            for child in children:
                child.process.terminate()
            deadline = time.monotonic() + _GRACE_SECONDS
            for child in children:
                child.finish(max(0, deadline - time.monotonic()))
