"""Labelled rows from Kafka: rated reviews, and the dashboard's corrections."""

import logging
from collections import Counter
from contextlib import aclosing

import msgspec

from newsvane.config.entries import Correction
from newsvane.config.log import read_config
from newsvane.errors import NewsvaneError
from newsvane.intake import decode_input, stamp
from newsvane.kafka.scan import scan
from newsvane.records import Review
from newsvane.settings import Settings
from newsvane.settings.servers import Topic
from newsvane_training.labelled.rows import Labelled, Ratings

log = logging.getLogger(__name__)


async def read_reviews(settings: Settings, topic: Topic, ratings: Ratings) -> list[Labelled]:
    """The latest version of each review that the topic still holds. No consumer group moves."""
    name, decoder = settings.kafka.topic(topic), msgspec.json.Decoder(Review)
    latest: dict[str, tuple[str, Review]] = {}
    left_out: Counter[str] = Counter()
    async with aclosing(scan(settings, [name])) as batches:
        async for batch in batches:
            for record in batch:
                review = decode_input(decoder, record.value)
                if isinstance(review, str):
                    left_out["is no valid review"] += 1
                    continue
                id, origin, _, _ = stamp(review, record.timestamp, record.offset, record.partition)
                if id not in latest or origin > latest[id][0]:
                    latest[id] = origin, review
    rows = []
    for _, (_, review) in sorted(latest.items()):
        try:
            if review.rating is None:
                raise ValueError("has no rating")
            label = ratings.label(review.rating, review.rating_min, review.rating_max)
        except ValueError as error:
            left_out[str(error)] += 1
        else:
            rows.append(Labelled(review.text, label, lang=review.lang, rating=review.rating))
    for reason, count in left_out.most_common(5):
        log.warning("Left out %d records of %s: each %s.", count, name, reason)
    if not rows:
        raise NewsvaneError(f"The topic {name} holds no review with a usable rating.")
    return rows


async def read_corrections(settings: Settings) -> list[Labelled]:
    corrections = (await read_config(settings)).of(Correction)
    if not corrections:
        raise NewsvaneError("There are no corrections yet. Make them on a company's page of the dashboard.")
    return [
        Labelled(
            each.mention.title,
            each.label,
            (each.mention.company.start, each.mention.company.end),
            gravity=each.gravity if each.label == "negative" else None,
            lang=each.mention.lang,
            part="train",
        )
        for _, each in sorted(corrections.items())
    ]
