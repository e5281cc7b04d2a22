"""Each company's latest reviews, for the dashboard."""

from collections.abc import Sequence

import msgspec
from redis.asyncio.client import Pipeline

from newsvane.records import Reader, ScoredReview, encode
from newsvane.store.connection import Store
from newsvane.store.counts import REMEMBER, current_revs

KEPT = 100
_EXCERPT = 1000
_read = Reader(ScoredReview)


def remember_reviews(store: Store, pipe: Pipeline, reviews: Sequence[ScoredReview]) -> None:
    by_company: dict[str, dict[bytes, float]] = {}
    for review in reviews:
        for company in review.companies:
            excerpt = msgspec.structs.replace(review, text=review.text[:_EXCERPT])
            by_company.setdefault(company.id, {})[encode(excerpt)] = review.published_at.timestamp()
    for company_id, members in by_company.items():
        key = store.key("reviews", "latest", company_id)
        # Twice the number shown, since a review's earlier versions stay until they are pushed out.
        pipe.zadd(key, members)
        pipe.zremrangebyrank(key, 0, -2 * KEPT - 1)
        pipe.expire(key, REMEMBER)


async def read_reviews(store: Store, company_id: str, limit: int = KEPT) -> list[ScoredReview]:
    """Newest first, each in its current version, with long texts cut."""
    values = await store.redis.zrevrange(store.key("reviews", "latest", company_id), 0, -1)
    reviews = sorted((_read(value) for value in values if isinstance(value, bytes)), key=lambda r: r.rev)
    latest = list({review.id: review for review in reviews}.values())
    revs = await current_revs(store, "reviews", [review.id for review in latest])
    current = [review for review, rev in zip(latest, revs, strict=True) if review.rev >= (rev or "")]
    return sorted(current, key=lambda review: review.published_at, reverse=True)[:limit]
