"""Where scored records go: their topics, and the counts in Redis."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from redis.asyncio.client import Pipeline

from newsvane.kafka.scan import KafkaRecord
from newsvane.kafka.writer import Message
from newsvane.records import Dead, Reader, ScoredHeadline, ScoredReview, encode
from newsvane.scorer import mentions_of
from newsvane.settings import Settings
from newsvane.store.connection import Store
from newsvane.store.counts import count
from newsvane.store.reviews import remember_reviews
from newsvane_streams.repair import View

COUNTS = "counts"
_read_headline, _read_review = Reader(ScoredHeadline), Reader(ScoredReview)


@dataclass
class Outputs:
    headlines: list[ScoredHeadline] = field(default_factory=list)
    reviews: list[ScoredReview] = field(default_factory=list)
    dead: list[Dead] = field(default_factory=list)

    def messages(self, settings: Settings) -> dict[str, list[Message]]:
        topic = settings.kafka.topic
        mentions = [
            mention for record in self.headlines if record.companies for mention in mentions_of(record)
        ]
        messages: dict[str, list[Message]] = {
            topic("scored.headlines"): [(record.id.encode(), encode(record)) for record in self.headlines],
            topic("scored.reviews"): [(record.id.encode(), encode(record)) for record in self.reviews],
            topic("mentions"): [(mention.company.id.encode(), encode(mention)) for mention in mentions],
            topic("dead"): [(None, encode(letter)) for letter in self.dead],
        }
        return {name: batch for name, batch in messages.items() if batch}

    def queue_counts(self, store: Store, pipe: Pipeline) -> None:
        count(store, pipe, "headlines", self.headlines)
        count(store, pipe, "reviews", self.reviews)
        remember_reviews(store, pipe, self.reviews)


def scored_topics(settings: Settings) -> list[str]:
    return [settings.kafka.topic("scored.headlines"), settings.kafka.topic("scored.reviews")]


def read_scored(settings: Settings, records: Sequence[KafkaRecord]) -> Outputs:
    headlines, reviews = scored_topics(settings)
    return Outputs(
        [_read_headline(record.value) for record in records if record.topic == headlines and record.value],
        [_read_review(record.value) for record in records if record.topic == reviews and record.value],
    )


def counts_view(settings: Settings, store: Store) -> View:
    return View(
        COUNTS,
        scored_topics(settings),
        lambda pipe, records: read_scored(settings, records).queue_counts(store, pipe),
    )
