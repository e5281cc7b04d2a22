"""Notices when Redis has lost what Kafka has committed.

Each batch's writes share a transaction with its partitions' positions. A batch that starts beyond the
stored position proves a loss, and flags the view for repair from the time of that position.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from redis.asyncio.client import Pipeline

from newsvane.records import encode
from newsvane.store.connection import Store
from newsvane.store.counts import REMEMBER

_ADVANCE = """
local time = redis.call('TIME')
local since, values = nil, {}
for _, span in ipairs(cjson.decode(ARGV[1])) do
  local offset, written = string.match(redis.call('HGET', KEYS[1], span[1]) or '-1 0', '(%S+) (%S+)')
  if span[2] > tonumber(offset) then since = math.min(since or math.huge, tonumber(written)) end
  values[#values + 1] = span[1]
  values[#values + 1] = string.format('%d %s', span[3], time[1])
end
if since then
  since = math.min(since, tonumber(string.match(redis.call('GET', KEYS[2]) or '', '^%d+')) or since)
  redis.call('SET', KEYS[2], string.format('%d %s.%s', since, time[1], time[2]), 'EX', ARGV[2])
end
redis.call('HSET', KEYS[1], unpack(values))
redis.call('EXPIRE', KEYS[1], ARGV[2])
"""
_CLEAR = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0"


class Span(NamedTuple):
    """The offsets of one partition that a batch covers, `end` excluded."""

    topic: str
    partition: int
    start: int
    end: int


class Gap(NamedTuple):
    """What was written after `since` may be missing. Each new loss changes the `token`."""

    since: datetime
    token: bytes


def advance(store: Store, pipe: Pipeline, view: str, spans: Iterable[Span]) -> None:
    rows = [(f"{span.topic}:{span.partition}", span.start, span.end) for span in spans]
    if rows:
        keys = store.key("positions", view), store.key("gap", view)
        pipe.eval(_ADVANCE, 2, *keys, encode(rows), REMEMBER)


async def read_gap(store: Store, view: str) -> Gap | None:
    token = await store.redis.get(store.key("gap", view))
    return (
        Gap(datetime.fromtimestamp(int(token.split()[0]), UTC), token) if isinstance(token, bytes) else None
    )


async def is_whole(store: Store, view: str) -> bool:
    """False while a loss awaits repair, and in an emptied Redis that no batch has reached yet."""
    pipe = store.redis.pipeline()
    pipe.exists(store.key("positions", view))
    pipe.exists(store.key("gap", view))
    return bool(await pipe.execute() == [1, 0])


def close_gap(store: Store, pipe: Pipeline, view: str, gap: Gap) -> None:
    """Clears the flag, unless there was another loss after `gap` was read."""
    pipe.eval(_CLEAR, 1, store.key("gap", view), gap.token)
