"""Which processes are running, and which of them has a chore that needs only one."""

import secrets
import time

import msgspec

from newsvane.probes import Probes
from newsvane.records import encode
from newsvane.store.connection import Store

_GONE_AFTER = 15
_LEASE_SECONDS = 10
_PROCESS = secrets.token_hex(8)
_HOLD = """
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return false end
return redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
"""


class LiveRole(msgspec.Struct):
    role: str
    url: str
    ready: bool
    problems: dict[str, str]
    seen: float


async def announce(store: Store, probes: Probes) -> None:
    me = LiveRole(probes.role, probes.url, not probes.problems, dict(probes.problems), time.time())
    key = store.key("roles")
    pipe = store.redis.pipeline()
    pipe.hset(key, _PROCESS, encode(me))
    pipe.expire(key, _GONE_AFTER)
    await pipe.execute()


async def withdraw(store: Store) -> None:
    await store.redis.hdel(store.key("roles"), _PROCESS)


async def read_roles(store: Store) -> list[LiveRole]:
    """The processes heard from lately. Forgets the others."""
    key = store.key("roles")
    roles = {
        name: msgspec.json.decode(v, type=LiveRole) for name, v in (await store.redis.hgetall(key)).items()
    }
    gone = [name for name, role in roles.items() if time.time() - role.seen > _GONE_AFTER]
    if gone:
        await store.redis.hdel(key, *gone)
    return sorted((role for name, role in roles.items() if name not in gone), key=lambda r: (r.role, r.url))


async def hold(store: Store, chore: str) -> bool:
    """Takes or renews a short lease. It only spares work: two holders at once do no harm."""
    return bool(await store.redis.eval(_HOLD, 1, store.key("lease", chore), _PROCESS, _LEASE_SECONDS))
