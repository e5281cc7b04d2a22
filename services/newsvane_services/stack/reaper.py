"""Run as a script: stops the process groups that its parent leaves behind, even after `kill -9`.

The parent writes `+GROUP` and `-GROUP` lines to its input, which ends when the parent does.
"""

import os
import signal
import sys
import time

_GRACE_SECONDS = 4


def _signal(groups: set[int], number: int) -> set[int]:
    """Returns the groups that still exist."""
    alive = set()
    for group in groups:
        try:
            os.killpg(group, number)
        except OSError:
            continue
        alive.add(group)
    return alive


def main() -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    groups = _signal(groups, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while groups and time.monotonic() < deadline:
        time.sleep(0.05)
        groups = _signal(groups, 0)
    _signal(groups, signal.SIGKILL)


if __name__ == "__main__":
    main()
