"""Workers with a fault put in, to show what survives it, and that the checks notice what does not."""

import asyncio
import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def mutant(*faults, folder):
    """The environment under which a `newsvane` process has these faults."""
    calls = "".join(f"FAULTS[{fault!r}]()\n" for fault in faults)
    (folder / "sitecustomize.py").write_text(f"from tests.chaos.mutants import FAULTS\n{calls}")
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}


def _before(owner, name, when, act):
    original = getattr(owner, name)

    def wrapper(*args):
        if when(*args):
            print(f"injected before {name}", file=sys.stderr, flush=True)
            act()
        return original(*args)

    setattr(owner, name, wrapper)


def _steps():
    from aiokafka import AIOKafkaConsumer

    from newsvane.kafka.writer import Writer
    from newsvane_streams.worker.outputs import Outputs

    return {
        "produce": (Writer, "send", lambda _, messages: messages),
        "count": (Outputs, "queue_counts", lambda outputs, *_: outputs.headlines),
        "commit": (AIOKafkaConsumer, "commit", lambda *_: True),
    }


def _fail_each_step_once():
    def fail():
        raise RuntimeError("injected")

    for owner, name, when in _steps().values():
        left = [True]
        _before(owner, name, lambda *args, when=when, left=left: when(*args) and left and left.pop(), fail)


def _commit_before_produce():
    from newsvane_streams.batches import BatchSource

    process = BatchSource._process

    async def commit_first(self, job):
        if job.records:
            await self._consumer.commit()
        await process(self, job)

    BatchSource._process = commit_first


def _no_rev_guard():
    from newsvane.store import counts

    guard = b"new[1] > old[1]"
    assert guard in counts._SCRIPT
    counts._SCRIPT = counts._SCRIPT.replace(guard, b"true")


def _commit_seldom():
    from newsvane_streams.worker import role

    role._COMMIT_PAUSE = 600


def _linger():
    from newsvane_streams.worker.role import Worker

    handle = Worker.handle

    async def lingering(self, batch):
        await handle(self, batch)
        await asyncio.sleep(1.5 if batch.records else 0)

    Worker.handle = lingering


FAULTS = {
    "commit-seldom": _commit_seldom,
    "linger": _linger,
    "fail-each-step-once": _fail_each_step_once,
    "die-before-produce": lambda: _before(*_steps()["produce"], lambda: os._exit(9)),
    "die-before-counting": lambda: _before(*_steps()["count"], lambda: os._exit(9)),
    "commit-before-produce": _commit_before_produce,
    "no-rev-guard": _no_rev_guard,
}
