"""Waits for an outcome, never for a time."""

import time


def eventually(check, timeout=90):
    """Calls `check` until it returns something true without failing an assertion, and returns that."""
    deadline, pause = time.monotonic() + timeout, 0.05
    while True:
        try:
            outcome = check()
            assert outcome, f"still {outcome!r} after {timeout} s"
            return outcome
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
