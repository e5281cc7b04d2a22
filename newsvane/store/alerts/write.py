"""Queues the view's writes on a pipeline. A repeat changes nothing, so a replay is safe.

alerts                 hash: alert id -> Alert
alerts:all             sorted set of alert ids, by time
alerts:of:COMPANY      the same for one company
alerts:announced       set of the alert ids that are on the event stream
mentions:COMPANY       sorted set of article ids, by time of publication
decided:ARTICLE        hash: for each company, its latest mention (m:, r:) and what was decided (o:, k:)
link:HASH              the article at an address, where its producer chose the id
outlets:STORY          the story's outlet count, where above 1
events                 stream
"""

from collections.abc import Sequence

from msgspec import Struct
from redis.asyncio.client import Pipeline

from newsvane.alerts import Action, Alert, Decision, Reason
from newsvane.identity import canonical_url, digest
from newsvane.records import encode
from newsvane.store.connection import Store

MAX_ALERTS = 20_000
MAX_MENTIONS = 2_000  # For each company.
MAX_EVENTS = 10_000
KEEP_SECONDS = 35 * 86_400
_CALL_RECORDS = 500  # Redis serves nobody else while a script runs.


class Outcome(Struct, array_like=True, gc=False):
    """A decision less its mention, which a rescore replaces on its own."""

    story: str
    decision: Action
    reason: Reason
    rule: str
    alerts: tuple[Alert, ...]


_DECISIONS = f"""
local prefix, rows = KEYS[1], cjson.decode(ARGV[1])
local companies = {{}}
for _, row in ipairs(rows) do
  local company, article, time, rev, mention, rank, outcome, story, outlets, link, event = unpack(row)
  local key = prefix .. 'decided:' .. article
  local held = redis.call('HMGET', key, 'r:' .. company, 'k:' .. company)
  if not held[1] or rev > held[1] then
    redis.call('HSET', key, 'r:' .. company, rev, 'm:' .. company, mention)
    redis.call('EXPIRE', key, {KEEP_SECONDS})
    redis.call('ZADD', prefix .. 'mentions:' .. company, time, article)
    companies[company] = true
    if link ~= '' then redis.call('SET', prefix .. 'link:' .. link, article, 'EX', {KEEP_SECONDS}) end
    if event ~= '' then
      redis.call('XADD', prefix .. 'events', 'MAXLEN', '~', {MAX_EVENTS}, '*', 'mention', event)
    end
  end
  if not held[2] or rank > held[2] then
    redis.call('HSET', key, 'k:' .. company, rank, 'o:' .. company, outcome)
  end
  if outlets > 1 and outlets > tonumber(redis.call('GET', prefix .. 'outlets:' .. story) or 1) then
    redis.call('SET', prefix .. 'outlets:' .. story, outlets, 'EX', {KEEP_SECONDS})
  end
end
for company in pairs(companies) do
  local index = prefix .. 'mentions:' .. company
  while true do
    local oldest = redis.call('ZRANGE', index, 0, 0)[1]
    if not oldest then break end
    local key = prefix .. 'decided:' .. oldest
    if redis.call('ZCARD', index) <= {MAX_MENTIONS} and redis.call('EXISTS', key) == 1 then break end
    redis.call('ZREM', index, oldest)
    redis.call('HDEL', key, 'r:' .. company, 'm:' .. company, 'k:' .. company, 'o:' .. company)
  end
  redis.call('EXPIRE', index, {KEEP_SECONDS})
end
"""

_ALERTS = f"""
local prefix, rows = KEYS[1], cjson.decode(ARGV[1])
local alerts = prefix .. 'alerts'
for _, row in ipairs(rows) do
  local id, company, time, alert, live = unpack(row)
  if redis.call('HSETNX', alerts, id, alert) == 1 then
    redis.call('ZADD', alerts .. ':all', time, id)
    if company ~= '' then redis.call('ZADD', alerts .. ':of:' .. company, time, id) end
  end
  if live and redis.call('SADD', alerts .. ':announced', id) == 1 then
    redis.call('XADD', prefix .. 'events', 'MAXLEN', '~', {MAX_EVENTS}, '*', 'alert', alert)
  end
end
for _, id in ipairs(redis.call('ZRANGE', alerts .. ':all', 0, -{MAX_ALERTS + 1})) do
  local company = cjson.decode(redis.call('HGET', alerts, id) or '{{}}').company_id
  if type(company) == 'string' then redis.call('ZREM', alerts .. ':of:' .. company, id) end
  redis.call('ZREM', alerts .. ':all', id)
  redis.call('SREM', alerts .. ':announced', id)
  redis.call('HDEL', alerts, id)
end
"""


def queue_decisions(store: Store, pipe: Pipeline, decisions: Sequence[Decision], live: bool = True) -> None:
    """Stores each decision. Only `live` ones that are not backfill reach the event stream."""
    _queue(store, pipe, _DECISIONS, [_row(decision, live) for decision in decisions])


def queue_alerts(store: Store, pipe: Pipeline, alerts: Sequence[Alert], live: bool = True) -> None:
    rows = [(a.id, a.company_id or "", str(a.time.timestamp()), encode(a).decode(), live) for a in alerts]
    _queue(store, pipe, _ALERTS, rows)


def link_id(url: str | None) -> str | None:
    """The id of the article at an address, unless its producer chose another."""
    address = canonical_url(url)
    return digest(address) if address else None


def _queue(store: Store, pipe: Pipeline, script: str, rows: Sequence[object]) -> None:
    # One JSON argument: the client spends a microsecond or two on each argument that it packs.
    for start in range(0, len(rows), _CALL_RECORDS):
        pipe.execute_command("EVAL", script, 1, store.prefix, encode(rows[start : start + _CALL_RECORDS]))


def _row(decision: Decision, live: bool) -> tuple[object, ...]:
    mention = decision.mention
    outcome = Outcome(decision.story, decision.decision, decision.reason, decision.rule, decision.alerts)
    link = link_id(mention.url)
    return (
        mention.company.id,
        mention.id,
        str(mention.published_at.timestamp()),
        mention.rev,
        encode(mention).decode(),
        _rank(decision),
        encode(outcome).decode(),
        decision.story,
        decision.outlets,
        link if link and link != mention.id else "",
        encode(decision).decode() if live and not mention.backfill else "",
    )


def _rank(decision: Decision) -> str:
    """Of one article's decisions the view shows the highest: an alert, else the latest on fresh news."""
    if decision.alerts:
        return "3" + decision.mention.rev
    if decision.reason == "too_old":
        return "1"
    return "0" if decision.reason in ("backfill", "repeat") else "2" + decision.mention.rev
