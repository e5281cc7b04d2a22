"""The topics that can be followed, and which of their records a follower asked for."""

import logging
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, get_args

import msgspec

from newsvane.alerts import Alert, Decision
from newsvane.errors import NewsvaneError
from newsvane.folding import fold
from newsvane.records import Article, Dead, Label, Mention, Reader, Scored, ScoredHeadline, ScoredReview
from newsvane.settings.servers import Topic
from newsvane.watchlist.names import bare_name

log = logging.getLogger(__name__)

FOLLOWABLE: dict[str, tuple[Topic, type[Any]]] = {
    "scored": ("scored.headlines", ScoredHeadline),
    "reviews": ("scored.reviews", ScoredReview),
    "mentions": ("mentions", Mention),
    "decisions": ("decisions", Decision),
    "alerts": ("alerts", Alert),
    "dead": ("dead", Dead),
}
_FULL_NAMES = {topic: name for name, (topic, _) in FOLLOWABLE.items()}
REMEMBERED = 100_000
Names = str | Iterable[str] | None


class Selection:
    """Decodes a topic's records, and drops those not asked for and repeats of the latest `REMEMBERED`."""

    def __init__(self, what: str, company: Names = None, label: Names = None) -> None:
        what = _FULL_NAMES.get(what, what)  # type: ignore[call-overload]
        if what not in FOLLOWABLE:
            raise NewsvaneError(f"There is no {what!r} to follow. Choose from {', '.join(FOLLOWABLE)}.")
        self.topic, kind = FOLLOWABLE[what]
        self._read = Reader(kind)
        self._companies = {_plain(name) for name in _each(company)}
        self._labels = {name.lower() for name in _each(label)}
        if unknown := self._labels.difference(get_args(Label)):
            raise NewsvaneError(f"{unknown.pop()!r} is no label. Choose from {', '.join(get_args(Label))}.")
        if kind is Dead and (self._companies or self._labels):
            raise NewsvaneError("Dead records were never scored, so they have no company or label.")
        self._seen: OrderedDict[tuple[str, ...], None] = OrderedDict()

    def pick(self, value: bytes | None) -> Any | None:
        try:
            record = self._read(value or b"")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            log.warning("Skipped a record of %s that newsvane did not write: %s", self.topic, error)
            return None
        if (self._companies or self._labels) and not self._wanted(record):
            return None
        if version := _version(record):
            if version in self._seen:
                return None
            self._seen[version] = None
            if len(self._seen) > REMEMBERED:
                self._seen.popitem(last=False)
        return record

    def _wanted(self, record: Any) -> bool:
        """With a company, the label is the one for that company; without, the whole text's."""
        if isinstance(record, Scored) and not self._companies:
            return record.label in self._labels
        return any(
            (not self._labels or label in self._labels)
            and (not self._companies or not self._companies.isdisjoint((_plain(id), _plain(name))))
            for id, name, label in _verdicts(record)
        )


def _verdicts(record: Any) -> list[tuple[str, str, Label]]:
    if isinstance(record, Alert):
        return [(record.company_id or "", record.company or "", "negative")]
    record = record.mention if isinstance(record, Decision) else record
    verdicts = record.companies if isinstance(record, Scored) else [record.company]
    return [(verdict.id, verdict.name, verdict.label) for verdict in verdicts]


def _version(record: Any) -> tuple[str, ...]:
    """What a repeat shares with the record that it repeats, and an edit does not."""
    if isinstance(record, Decision):
        return (*_version(record.mention), record.reason)
    if isinstance(record, Mention):
        return record.id, record.rev, record.company.id
    if isinstance(record, Article):
        return record.id, record.rev
    return (record.id,) if isinstance(record, Alert) else ()


def _each(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


@lru_cache(maxsize=2**15)
def _plain(name: str) -> str:
    return fold(bare_name(name))
