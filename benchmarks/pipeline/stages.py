"""What each stage of scoring costs, in one process and without the servers."""

import gc
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import onnxruntime

from benchmarks.pipeline.peers import Record
from newsvane import Scorer, Watchlist
from newsvane.config.entries import Company
from newsvane.config.state import Config
from newsvane.kafka.scan import BATCH_RECORDS
from newsvane.model import bigru
from newsvane.model.words import WordCache
from newsvane.settings import Settings
from newsvane_streams.worker.outputs import Outputs
from newsvane_streams.worker.scoring import Scoring

NETWORK = "Inside onnxruntime"
STAGES = {
    "Decoding, checking and dating": (Scoring, "score"),
    "Matching companies": (Watchlist, "find_all"),
    "Tokens": (bigru, "tokenise"),
    "The cache of words, from empty": (WordCache, "ids"),
    "Laying out the network's inputs, and the softmax": (bigru.Network, "predict"),
    NETWORK: (onnxruntime.InferenceSession, "run"),
    "Building records": (Scorer, "headlines"),
    "Encoding records": (Outputs, "messages"),
}


def stage_costs(arena, messages):
    """CPU microseconds for each headline. A stage's cost leaves out the stages that it calls."""
    spent = Counter()

    def timed(stage, call):
        def wrapper(*args, **options):
            started = time.thread_time() - spent.total()
            answer = call(*args, **options)
            spent[stage] += time.thread_time() - spent.total() - started
            return answer

        return wrapper

    scoring, settings, now = (
        Scoring(Scorer(), "reviews"),
        Settings(home=arena.folder),
        int(time.time() * 1000),
    )
    config = Config(entries={Company: {company.id: company for company in arena.corpus.companies()}})
    scoring.scorer(config)
    with ExitStack() as stack:
        gc.disable()  # The worker hardly collects.
        stack.callback(gc.enable)
        for stage, (owner, name) in STAGES.items():
            stack.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        for at in range(0, len(messages), BATCH_RECORDS):
            batch = enumerate(messages[at : at + BATCH_RECORDS], at)
            records = [Record("headlines", 0, offset, now, *message) for offset, message in batch]
            scoring.score(config, records).messages(settings)
    return {stage: 1e6 * spent[stage] / len(messages) for stage in STAGES}
