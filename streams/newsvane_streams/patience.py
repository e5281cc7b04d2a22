"""Waits out failures that can pass, and says so once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.clients import kafka_errors
from newsvane.probes import Probes
from newsvane.settings import Settings
from newsvane.store.connection import redis_errors

log = logging.getLogger(__name__)
Result = TypeVar("Result")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_RECOVERED_AFTER = 3


class Patience:
    def __init__(self, settings: Settings, probes: Probes) -> None:
        self._settings, self._problems = settings, probes.problems
        self._waiting: dict[str, str] = {}  # For each subject, the server that it waits for.

    async def until_done(
        self, subject: str, attempt: Callable[[], Awaitable[Result]], endless: bool = False
    ) -> Result:
        """Tries until it works. Only what the user must mend, such as a denial, is raised.

        An `endless` attempt never returns, so it counts as working once it has lasted a while.
        """
        pause = _FIRST_PAUSE
        loop = asyncio.get_running_loop()
        while True:
            lasted = loop.call_later(_RECOVERED_AFTER, self._recovered, subject) if endless else None
            try:
                with kafka_errors(self._settings, f"serve {subject}"), redis_errors():
                    result = await attempt()
            except UnavailableError as error:
                if error.server not in self._waiting.values():  # One outage fails several tasks.
                    log.warning("%s. Waiting for it.", str(error).rstrip("."))
                self._waiting[subject], self._problems[subject] = error.server, str(error)
            except NewsvaneError:
                raise
            except Exception as error:
                if subject not in self._problems:
                    log.exception("%s failed, and will be tried again.", subject)
                self._problems[subject] = f"{type(error).__name__}: {error}"
            else:
                self._recovered(subject)
                return result
            finally:
                if lasted:
                    lasted.cancel()
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _recovered(self, subject: str) -> None:
        self._problems.pop(subject, None)
        server = self._waiting.pop(subject, None)
        if server and server not in self._waiting.values():
            log.info("%s answers again.", server)
