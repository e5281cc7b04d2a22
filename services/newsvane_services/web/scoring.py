"""The model, on one thread of its own: it keeps caches, and must not hold up other requests."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

from newsvane.config.state import Config
from newsvane.records import Headline, ScoredHeadline
from newsvane.scorer import Scorer
from newsvane.settings import Settings
from newsvane_streams.worker.scoring import Scoring

Span = tuple[int, int]
Result = TypeVar("Result")


class ScoringThread:
    def __init__(self, settings: Settings) -> None:
        scorer = Scorer(model=settings.model)
        self._scoring = Scoring(scorer, settings.kafka.topic("reviews"))
        self._explain = lru_cache(maxsize=4096)(scorer.model.explain)
        self._thread = ThreadPoolExecutor(1, "scoring")

    async def score(self, config: Config, headlines: Sequence[Headline]) -> list[ScoredHeadline]:
        return await self._run(lambda: self._scoring.scorer(config).headlines(headlines))

    async def explain(self, cases: Sequence[tuple[str, Span | None]]) -> list[list[Span]]:
        """The places of the words that drove each text's tone, or its label for the company at a span."""
        return await self._run(lambda: [self._explain(*case) for case in cases])

    async def _run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
