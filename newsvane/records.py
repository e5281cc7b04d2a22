"""The records on the topics. They are a stored format: add optional fields, and change nothing else."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from newsvane.errors import FormatError

SCHEMA = 1

Label = Literal["negative", "neutral", "positive"]
Gravity = Literal["minor", "material", "grave"]
Risk = Literal["financial", "insolvency", "legal", "jobs", "safety", "cyber", "reputation"]


class Headline(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What anyone may produce to the headlines topic. `backfill` marks news that must not alert."""

    title: str
    id: str | None = None
    url: str | None = None
    source: str | None = None
    lang: str | None = None
    published_at: datetime | None = None
    fetched_at: datetime | None = None
    keywords: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    backfill: bool = False
    schema: int = SCHEMA


class Review(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What anyone may produce to the reviews topic. `subject` names what was reviewed."""

    text: str
    id: str | None = None
    rating: float | None = None
    rating_min: float | None = None
    rating_max: float | None = None
    subject: str | None = None
    url: str | None = None
    source: str | None = None
    lang: str | None = None
    published_at: datetime | None = None
    fetched_at: datetime | None = None
    backfill: bool = False
    schema: int = SCHEMA


class Probabilities(Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class Verdict(Struct, gc=False):
    """What a text means for one company. `risk` and `gravity` are null unless the label is negative."""

    id: str
    name: str
    start: int
    end: int
    label: Label
    score: float
    probabilities: Probabilities
    risk: Risk | None = None
    gravity: Gravity | None = None


class Article(Struct, kw_only=True, gc=False):
    """What every record downstream of the worker says of its article. Of one `id`, the highest `rev` holds.

    `foreign` marks text in a language that the model does not read.
    """

    schema: int = SCHEMA
    id: str
    rev: str
    url: str | None = None
    source: str | None = None
    lang: str
    foreign: bool = False
    published_at: datetime
    fetched_at: datetime
    backfill: bool = False
    model: str


class Scored(Article, kw_only=True):
    """`score` is P(positive) − P(negative)."""

    label: Label
    score: float
    probabilities: Probabilities
    companies: tuple[Verdict, ...] = ()


class ScoredHeadline(Scored, kw_only=True):
    title: str
    keywords: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()


class ScoredReview(Scored, kw_only=True):
    text: str
    rating: float | None = None
    rating_min: float | None = None
    rating_max: float | None = None
    subject: str | None = None


class Mention(Article, kw_only=True):
    """One watched company in one headline."""

    title: str
    company: Verdict


class Dead(Struct, kw_only=True):
    """An input that could not be scored. `value` holds its bytes (base64 in JSON), `size` their count."""

    schema: int = SCHEMA
    reason: str
    topic: str
    partition: int
    offset: int
    received_at: datetime
    key: bytes | None
    value: bytes
    size: int
    truncated: bool


class _Versioned(Struct):
    schema: int = SCHEMA


Record = TypeVar("Record")
encode = msgspec.json.Encoder().encode


class Reader(Generic[Record]):
    """Decodes records that newsvane wrote, and refuses those of another format version."""

    def __init__(self, kind: type[Record]) -> None:
        self._name = kind.__name__
        self._decode = msgspec.json.Decoder(kind).decode

    def __call__(self, value: bytes) -> Record:
        try:
            record = self._decode(value)
        except msgspec.ValidationError:
            self._check(msgspec.json.decode(value, type=_Versioned).schema)
            raise
        self._check(getattr(record, "schema", SCHEMA))
        return record

    def _check(self, schema: int) -> None:
        if schema != SCHEMA:
            raise FormatError(f"A {self._name} record", schema, SCHEMA)
