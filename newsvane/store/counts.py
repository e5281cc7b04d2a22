"""Writes the rolling counts. Order never matters: for each article, the highest `rev` counts, once."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import msgspec
from redis.asyncio.client import Pipeline

from newsvane.records import Scored
from newsvane.store.connection import Store

Kind = Literal["headlines", "reviews"]
StepName = Literal["5m", "1h", "1d"]

DAY = 86_400
SCALE = 10_000
"""Scores are summed as integers, in this many parts of one."""
REMEMBER = 33 * DAY
"""An article's contribution is remembered for longer than any bucket that holds it."""
MAX_SOURCES = 5000


class Step(NamedTuple):
    seconds: int
    kept: int


# Days are sums of hours, kept so that a month for 1,000 companies is a short read.
STEPS: dict[StepName, Step] = {
    "5m": Step(300, 3 * 3600),
    "1h": Step(3600, 31 * DAY),
    "1d": Step(DAY, 32 * DAY),
}

_SCRIPT = files(__package__).joinpath("counts.lua").read_bytes()
_LANGUAGES = {"nl": "nl", "en": "en", "fr": "fr"}
_pack = msgspec.msgpack.Encoder().encode
_LAYOUT = _pack(
    {
        "steps": [{"name": name, **step._asdict()} for name, step in STEPS.items()],
        "scale": SCALE,
        "remember": REMEMBER,
        "max_sources": MAX_SOURCES,
    }
)


def count_command(store: Store, kind: Kind, records: Sequence[Scored]) -> tuple[Any, ...]:
    """The Redis command that counts these records."""
    fields: list[object] = []  # End to end, as a table for each article would cost Lua more than counting it.
    for record in records:
        fields += (
            len(record.companies),
            record.rev,
            record.published_at.timestamp(),
            _LANGUAGES.get(record.lang, "other"),
            record.source or "unknown",
            record.label,
            record.score,
        )
        for company in record.companies:
            fields += (company.id, company.label, company.score)
    prefix = _article_prefix(store, kind)
    batch = _LAYOUT + _pack([prefix + record.id for record in records]) + _pack(fields)
    return "EVAL", _SCRIPT, 1, store.key(kind, "sources"), batch, store.key(kind, "")


def count(store: Store, pipe: Pipeline, kind: Kind, records: Sequence[Scored]) -> None:
    if records:
        pipe.execute_command(*count_command(store, kind, records))


async def current_revs(store: Store, kind: Kind, ids: Sequence[str]) -> list[str | None]:
    """The highest `rev` counted for each id, in order."""
    prefix = _article_prefix(store, kind)
    stored = await store.redis.mget([prefix + id for id in ids]) if ids else []
    return [msgspec.msgpack.decode(value)[0] if isinstance(value, bytes) else None for value in stored]


def _article_prefix(store: Store, kind: Kind) -> str:
    return store.key(kind[0], "")  # One letter, as it is stored with every article.
