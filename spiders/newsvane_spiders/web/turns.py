"""Limits how many requests start at once, without letting a slow one hold up the rest."""

import asyncio
from collections.abc import Callable

_PATIENCE = 0.5


class Turns:
    """A turn is given back when its request ends, or after half a second, whichever comes first."""

    def __init__(self, count: int) -> None:
        self._free = asyncio.Semaphore(count)

    async def take(self) -> Callable[[], None]:
        """Waits for a turn, and returns what gives it back."""
        await self._free.acquire()

        def give_back() -> None:
            if not timer.cancelled():
                timer.cancel()
                self._free.release()

        timer = asyncio.get_running_loop().call_later(_PATIENCE, give_back)
        return give_back
