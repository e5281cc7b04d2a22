"""How the whole system is doing. Every part is asked at once, and briefly."""

import asyncio
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct
from redis import ResponseError

from newsvane.errors import NewsvaneError
from newsvane.kafka.topics import admin_client, group_lag, missing_topics
from newsvane.settings import Settings
from newsvane.settings.home import find_home, is_claimed, read_running
from newsvane.settings.load import load_settings
from newsvane.settings.servers import without_secrets
from newsvane.store.alerts import DeliveryHealth, read_deliveries
from newsvane.store.connection import Store, open_store
from newsvane.store.health import SourceHealth, read_health
from newsvane.store.roles import LiveRole, read_roles
from newsvane.watchlist.file import read_companies

_SECONDS = 3


class WatchlistStatus(Struct):
    file: str
    companies: int | None = None
    problem: str | None = None


class Status(Struct, kw_only=True):
    """`lag` counts the records not yet scored. `problems` names each server that does not answer."""

    home: str
    demo: bool
    kafka: str | None
    redis: str | None
    url: str | None
    lag: int | None = None
    roles: list[LiveRole] = []
    sources: list[SourceHealth] = []
    deliveries: list[DeliveryHealth] = []
    watchlist: WatchlistStatus | None = None
    problems: list[str] = []
    warnings: list[str] = []


def read_status(home: Path | None) -> Status:
    settings, running = load_settings(home), read_running(find_home(home))
    status = Status(
        home=str(settings.home),
        demo=bool(running and running.demo),
        kafka=settings.kafka.servers,
        redis=without_secrets(settings.redis.url.get_secret_value()) if settings.redis.url else None,
        url=running.url if running else None,
        watchlist=_watchlist(settings.watchlist) if settings.watchlist else None,
    )
    if not running and is_claimed(settings.home):
        status.problems.append("`newsvane up` is still starting.")
    elif running or status.kafka or status.redis:
        asyncio.run(_ask(settings, status))
    else:
        status.problems.append(
            "Nothing is running for this home. "
            "Run `newsvane up`, or set NEWSVANE_KAFKA_SERVERS and NEWSVANE_REDIS_URL."
        )
    return status


def dashboard_answers(url: str) -> bool:
    # Not urllib, which would send this to a proxy that the environment names.
    connection = HTTPConnection(urlsplit(url).netloc, timeout=_SECONDS)
    try:
        connection.request("GET", "/livez")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


async def redis_warnings(store: Store) -> list[str]:
    """Managed servers evict keys by default, and nothing else would tell."""
    with suppress(ResponseError):  # Its user may lack the right to ask.
        memory = await store.redis.info("memory")
        if memory.get("maxmemory") and (policy := memory.get("maxmemory_policy")) != "noeviction":
            return [
                f"Redis has maxmemory-policy {policy}, so counts go wrong once it is full. Set noeviction."
            ]
    return []


async def _ask(settings: Settings, status: Status) -> None:
    questions = []
    if status.url:
        questions.append(asyncio.to_thread(_ask_dashboard, status.url))
    if status.kafka:
        questions.append(asyncio.to_thread(_ask_kafka, settings, status))
    if status.redis:
        questions.append(_ask_redis(settings, status))
    for outcome in await asyncio.gather(*questions, return_exceptions=True):
        if isinstance(outcome, NewsvaneError):
            status.problems.append(str(outcome))
        elif isinstance(outcome, BaseException):
            raise outcome
    status.url = status.url or settings.web.public_url


def _ask_dashboard(url: str) -> None:
    if not dashboard_answers(url):
        raise NewsvaneError(f"The dashboard at {url} does not answer yet.")


def _ask_kafka(settings: Settings, status: Status) -> None:
    kafka = settings.kafka
    with admin_client(settings, "report the lag", timeout=_SECONDS) as admin:
        missing = missing_topics(settings, admin)
        inputs = [kafka.topic(topic) for topic in ("headlines", "reviews") if topic not in missing]
        status.lag = group_lag(admin, kafka.group("worker"), inputs) if inputs else 0


async def _ask_redis(settings: Settings, status: Status) -> None:
    try:
        async with asyncio.timeout(2 * _SECONDS), open_store(settings) as store:
            status.roles = await read_roles(store)
            status.sources = await read_health(store)
            status.deliveries = await read_deliveries(store)
            status.warnings = await redis_warnings(store)
    except TimeoutError:
        raise NewsvaneError(f"Redis at {status.redis} does not answer.") from None


def _watchlist(file: Path) -> WatchlistStatus:
    try:
        return WatchlistStatus(str(file), companies=len(read_companies(file)))
    except NewsvaneError as error:
        return WatchlistStatus(str(file), problem=str(error))
