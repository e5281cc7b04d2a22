"""Gives each input exactly one outcome: a scored record, or a dead letter with its reason."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from msgspec.json import Decoder

from newsvane.config.entries import Company, Correction
from newsvane.config.state import Config
from newsvane.errors import NewsvaneError
from newsvane.intake import MAX_RECORD, Input, Stamp, decode_input, stamp
from newsvane.kafka.scan import KafkaRecord
from newsvane.records import Dead, Headline, Review, Scored
from newsvane.scorer import Scorer
from newsvane.watchlist import Watchlist
from newsvane_streams.worker.outputs import Outputs

Output = TypeVar("Output", bound=Scored)
_HEADLINES, _REVIEWS = Decoder(Headline), Decoder(Review)
_MAX_KEY, _MAX_REASON = 1024, 500


class Scoring:
    """A scorer that is kept in step with the config topic."""

    def __init__(self, scorer: Scorer, reviews_topic: str) -> None:
        self._scorer, self._reviews_topic = scorer, reviews_topic
        self._companies: object = None

    def scorer(self, config: Config) -> Scorer:
        companies = config.of(Company)
        if companies is not self._companies:
            self._scorer.watchlist, self._companies = Watchlist(companies.values()), companies
        self._scorer.corrections, self._scorer.config_offset = config.of(Correction), config.offset
        return self._scorer

    def score(self, config: Config, records: Sequence[KafkaRecord]) -> Outputs:
        scorer, dead = self.scorer(config), list[Dead]()
        reviews = [record for record in records if record.topic == self._reviews_topic]
        headlines = (
            [record for record in records if record.topic != self._reviews_topic] if reviews else records
        )
        return Outputs(
            _score(
                headlines, _HEADLINES, lambda inputs, stamps: scorer.headlines(inputs, stamps=stamps), dead
            ),
            _score(reviews, _REVIEWS, scorer.reviews, dead),
            dead,
        )


def _score(
    records: Sequence[KafkaRecord],
    decoder: Decoder[Input],
    score: Callable[[list[Input], list[Stamp]], list[Output]],
    dead: list[Dead],
) -> list[Output]:
    inputs, stamps, letters = [], [], []
    try:
        for record in records:
            decoded = decode_input(decoder, record.value)
            if isinstance(decoded, str):
                letters.append(_dead_letter(record, decoded))
            else:
                inputs.append(decoded)
                stamps.append(stamp(decoded, record.timestamp, record.offset, record.partition))
        scored = score(inputs, stamps)
    except (NewsvaneError, MemoryError):
        raise
    except Exception as error:
        # Scoring does no I/O, so trying again cannot help: halve the batch until the cause stands alone.
        if len(records) > 1:
            half = len(records) // 2
            return _score(records[:half], decoder, score, dead) + _score(records[half:], decoder, score, dead)
        scored, letters = [], [_dead_letter(records[0], f"Scoring failed: {error!r}")]
    dead += letters
    return scored


def _dead_letter(record: KafkaRecord, reason: str) -> Dead:
    value = record.value or b""
    return Dead(
        reason=reason[:_MAX_REASON],
        topic=record.topic,
        partition=record.partition,
        offset=record.offset,
        received_at=datetime.fromtimestamp(min(max(record.timestamp / 1000, 0), 2**33), UTC),
        key=record.key and record.key[:_MAX_KEY],
        value=value[:MAX_RECORD],
        size=len(value),
        truncated=len(value) > MAX_RECORD,
    )
