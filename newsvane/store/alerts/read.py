"""Reads alerts and decisions, newest first, with their stories' outlet counts as they stand now."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from newsvane.alerts import Alert, Decision
from newsvane.records import Mention, Reader
from newsvane.store.alerts.write import Outcome, link_id
from newsvane.store.connection import Store

Item = TypeVar("Item", Alert, Decision)
_alert = Reader(Alert)
_mention = Reader(Mention)
_outcome = msgspec.json.Decoder(Outcome).decode

# One call for a page: the client would spend more on a command for each row than Redis does on all.
_MENTIONS = """
local index, company, rows = KEYS[1] .. 'mentions:' .. ARGV[1], ARGV[1], {}
for _, article in ipairs(redis.call('ZREVRANGEBYSCORE', index, '+inf', '-inf', 'LIMIT', ARGV[2], ARGV[3])) do
  local row = redis.call('HMGET', KEYS[1] .. 'decided:' .. article, 'm:' .. company, 'o:' .. company)
  if row[1] then rows[#rows + 1] = row end
end
return {redis.call('ZCARD', index), rows}
"""


class Page(NamedTuple, Generic[Item]):
    items: list[Item]
    total: int


async def read_alerts(
    store: Store, company_id: str | None = None, *, limit: int = 50, offset: int = 0
) -> Page[Alert]:
    index = store.key("alerts", "of", company_id) if company_id else store.key("alerts", "all")
    pipe = store.redis.pipeline(transaction=False)
    pipe.zrevrange(index, offset, offset + max(limit, 1) - 1)
    pipe.zcard(index)
    ids, total = await pipe.execute()
    return Page(await _alerts(store, ids[:limit]), total)


async def read_alert(store: Store, alert_id: str) -> Alert | None:
    return next(iter(await _alerts(store, [alert_id])), None)


async def read_mentions(store: Store, company_id: str, *, limit: int = 50, offset: int = 0) -> Page[Decision]:
    """A company's mentions, the latest first.

    Each holds the article's latest scoring, beside what was decided when the article was news.
    """
    call = ("EVAL", _MENTIONS, 1, store.prefix, company_id, offset, limit)
    total, rows = await _call(store, *call)
    return Page(await _counted(store, [_decision(*row) for row in rows]), total)


async def read_article(store: Store, id_or_url: str) -> list[Decision]:
    """What was decided about an article, for each watched company that it names."""
    ids = [id_or_url]
    if link := link_id(id_or_url):
        chosen = await _call(store, "GET", store.key("link", link))
        ids += [chosen.decode(), link] if chosen else [link]
    for article in ids:
        if fields := await _call(store, "HGETALL", store.key("decided", article)):
            companies = sorted(name[2:] for name in fields if name.startswith(b"m:"))
            return await _counted(store, [_decision(fields[b"m:" + c], fields[b"o:" + c]) for c in companies])
    return []


async def _call(store: Store, *command: object) -> Any:
    return await store.redis.execute_command(*command)  # type: ignore[no-untyped-call]


async def _alerts(store: Store, ids: Sequence[str | bytes]) -> list[Alert]:
    values = await _call(store, "HMGET", store.key("alerts"), *ids) if ids else []
    return await _counted(store, [_alert(value) for value in values if value])


def _decision(mention: bytes, outcome: bytes) -> Decision:
    return Decision(mention=_mention(mention), **msgspec.structs.asdict(_outcome(outcome)))


async def _counted(store: Store, items: list[Item]) -> list[Item]:
    if stories := list({item.story for item in items if item.story}):
        counts = await store.redis.mget([store.key("outlets", story) for story in stories])
        outlets: dict[str | None, int] = {s: int(n) for s, n in zip(stories, counts, strict=True) if n}
        for item in items:
            item.outlets = max(item.outlets, outlets.get(item.story, 1))
    return items
