"""Tells a flood of dead letters, which points to a bad deploy or producer, from the odd bad record."""

from collections import deque

_WINDOW = 60
_AT_LEAST = 100


class Flood:
    def __init__(self) -> None:
        self._seconds: deque[list[int]] = deque()

    def problem(self, now: float, scored: int, dead: int) -> str | None:
        """Adds a batch's outcomes, and says so if most of the last minute's were dead letters."""
        second = int(now)
        if not self._seconds or self._seconds[-1][0] != second:
            self._seconds.append([second, 0, 0])
        self._seconds[-1][1] += scored
        self._seconds[-1][2] += dead
        while self._seconds[0][0] <= second - _WINDOW:
            self._seconds.popleft()
        _, all_scored, all_dead = map(sum, zip(*self._seconds, strict=True))
        if all_dead < _AT_LEAST or all_dead <= all_scored:
            return None
        return f"Most of the last minute's records, {all_dead:,}, are dead letters. See `newsvane tail dead`."
