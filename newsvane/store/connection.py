"""Connects to Redis, and names its keys."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import redis.exceptions
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from newsvane.errors import FormatError, NewsvaneError, UnavailableError
from newsvane.settings import Settings

FORMAT = 1


class Store:
    """A Redis client that answers in bytes, and the prefix of every key. It connects on first use."""

    def __init__(self, settings: Settings) -> None:
        if settings.redis.url is None:
            raise NewsvaneError(
                "No Redis is running for this home. Run `newsvane up`, or set NEWSVANE_REDIS_URL."
            )
        self._tag = f"{{{settings.redis.namespace}}}"
        self.prefix = f"{self._tag}:{FORMAT}:"
        try:
            self.redis: Redis = Redis.from_url(
                settings.redis.url.get_secret_value(),
                protocol=2,
                socket_connect_timeout=3,
                socket_timeout=30,
                retry=Retry(NoBackoff(), 1),  # Enough to replace a connection that a restart closed.
            )
        except ValueError as error:
            raise NewsvaneError(
                "redis.url must look like redis://HOST:PORT/0 or rediss://HOST:PORT/0."
            ) from error

    def key(self, *parts: object) -> str:
        return self.prefix + ":".join(map(str, parts))

    async def check_format(self) -> None:
        """Marks an empty Redis as ours, and refuses one that holds another format."""
        key = f"{self._tag}:format"
        with redis_errors():
            found = await self.redis.get(key)
            if found is None:
                await self.redis.set(key, FORMAT, nx=True)
            elif int(found) != FORMAT:
                raise FormatError(f"Redis (the key {key})", int(found), FORMAT)


@contextmanager
def redis_errors() -> Iterator[None]:
    """Turns the client's errors into a denial, which waiting cannot mend, or an outage, which it can."""
    try:
        yield
    except (redis.exceptions.AuthenticationError, redis.exceptions.NoPermissionError) as error:
        raise NewsvaneError(f"Redis refused the user or password in redis.url: {error}") from error
    except redis.exceptions.RedisError as error:
        raise UnavailableError(f"Redis is not available: {error}", "Redis") from error


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    store = Store(settings)
    try:
        await store.check_format()
        with redis_errors():
            yield store
    finally:
        await store.redis.aclose()
