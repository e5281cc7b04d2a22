"""How many bad stories a company usually has in a day."""

import math
from collections import Counter

HOUR = 3600
DAY = 24 * HOUR
BASELINE_DAYS = 14
_LEAST_DAYS = 2  # With less history than this, nothing is unusual yet.
_HOURS_KEPT = 24 * (BASELINE_DAYS + 1)


class Baseline:
    """Times are Unix seconds."""

    def __init__(self) -> None:
        self._hours: Counter[int] = Counter()
        self._first = math.inf
        self.spiked_at = -math.inf

    def add(self, time: float, bad_story: bool) -> None:
        self._first = min(self._first, time)
        if bad_story:
            self._hours[int(time // HOUR)] += 1
            if len(self._hours) > 2 * _HOURS_KEPT:
                self._hours = Counter(dict(sorted(self._hours.items())[-_HOURS_KEPT:]))

    def last_day(self, now: float) -> int:
        hour = int(now // HOUR)
        return sum(self._hours.get(hour - back, 0) for back in range(24))

    def usual(self, now: float) -> float | None:
        """The daily mean before the last day, or None while too little is known."""
        days = min(BASELINE_DAYS, (now - self._first) / DAY - 1)
        if days < _LEAST_DAYS:
            return None
        hour = int(now // HOUR)
        return sum(count for at, count in self._hours.items() if 24 <= hour - at < _HOURS_KEPT) / days
