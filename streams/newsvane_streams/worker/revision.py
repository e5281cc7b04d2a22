"""Which scored records a change of the config has outdated, and their new versions."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from newsvane.config.entries import Correction, correction_id
from newsvane.config.state import Config
from newsvane.identity import split_rev
from newsvane.intake import Stamp
from newsvane.records import Headline, Review, Scored, ScoredHeadline, ScoredReview
from newsvane.scorer import Scorer, reviewed
from newsvane.watchlist import Watchlist

Record = TypeVar("Record", bound=Scored)
RESCORE = "rescore"
_RESCORE_KEY = f"marker:{RESCORE}"


def changes(config: Config) -> dict[str, int]:
    """The keys that bear on a score, with the offset of each one's last write."""
    bearing = ("company:", "correction:")
    return {key: at for key, at in config.written.items() if key.startswith(bearing) or key == _RESCORE_KEY}


def earliest_affected(config: Config, done: int) -> datetime | None:
    """From when the changes at or after `done` can affect a record; None for all history."""
    corrections, times = config.of(Correction), []
    for key, offset in changes(config).items():
        if offset >= done:
            kind, _, id = key.partition(":")
            if kind != "correction" or id not in corrections:
                return None
            times.append(
                corrections[id].mention.fetched_at - timedelta(days=1)
            )  # A producer's clock may be ahead.
    return min(times, default=None)


def suspects(config: Config, watchlist: Watchlist, records: Sequence[Record]) -> list[Record]:
    """The records that might score otherwise now. It is cheap, and spares the model most of the history."""
    named: dict[int, list[str]] = {}
    for match in watchlist.find_all([_naming_text(record) for record in records], doubt=False):
        named.setdefault(match.row, []).append(match.company.id)
    written, found = config.written, []
    for row, record in enumerate(records):
        latest = written.get(_RESCORE_KEY, -1)
        for company in [*named.get(row, ()), *(verdict.id for verdict in record.companies)]:
            correction = written.get(f"correction:{correction_id(record.id, company)}", -1)
            latest = max(latest, written.get(f"company:{company}", -1), correction)
        if latest >= split_rev(record.rev)[1]:
            found.append(record)
    return found


def revised_headlines(
    config: Config, scorer: Scorer, records: Sequence[ScoredHeadline]
) -> list[ScoredHeadline]:
    inputs = [
        Headline(
            title=r.title,
            url=r.url,
            source=r.source,
            lang=r.lang,
            keywords=r.keywords,
            genres=r.genres,
            backfill=True,
        )
        for r in records
    ]
    return _changed(config, records, scorer.headlines(inputs, stamps=_stamps(records)))


def revised_reviews(config: Config, scorer: Scorer, records: Sequence[ScoredReview]) -> list[ScoredReview]:
    kept = ("text", "rating", "rating_min", "rating_max", "subject", "url", "source", "lang")
    inputs = [Review(**{name: getattr(record, name) for name in kept}, backfill=True) for record in records]
    return _changed(config, records, scorer.reviews(inputs, _stamps(records)))


def _naming_text(record: Scored) -> str:
    return record.title if isinstance(record, ScoredHeadline) else reviewed(record)  # type: ignore[arg-type]


def _stamps(records: Sequence[Scored]) -> list[Stamp]:
    # The origin stays, so a later edit of the article still wins over this scoring.
    return [(r.id, split_rev(r.rev)[0], r.published_at, r.fetched_at) for r in records]


def _changed(config: Config, before: Sequence[Record], after: list[Record]) -> list[Record]:
    rescore = config.written.get(_RESCORE_KEY, -1)
    return [
        new
        for old, new in zip(before, after, strict=True)
        if new.companies != old.companies or rescore >= split_rev(old.rev)[1]
    ]
