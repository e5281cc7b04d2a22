"""The mentions that a backtest runs on: those of a file, or the stored ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

from newsvane.config.entries import Company, Threshold
from newsvane.config.log import read_config
from newsvane.kafka.scan import scan
from newsvane.records import Headline, Mention, ScoredHeadline
from newsvane.scorer import Scorer, mentions_of
from newsvane.settings import Settings
from newsvane.tables import Input
from newsvane.tables.records import UNTITLED
from newsvane.watchlist import Watchlist
from newsvane_streams.alerter.backtest import as_news
from newsvane_streams.alerter.reading import read_all

_BATCH = 4096


@dataclass
class History:
    companies: Iterable[Company]
    thresholds: Iterable[Threshold] = ()
    mentions: list[Mention] = field(default_factory=list)
    rows: int = 0
    untitled: int = 0
    times: list[datetime] = field(default_factory=list)

    @property
    def days(self) -> float:
        """From the first dated headline to the last, and at least one."""
        return max(1, (max(self.times) - min(self.times)) / timedelta(days=1)) if self.times else 1


def of_file(
    inputs: Iterable[list[Input]], on_problem: Callable[[str | None], None], scorer: Scorer
) -> History:
    """A row counts as fetched when it was published, unless it says otherwise."""
    history = History(scorer.watchlist.companies.values())
    headlines = _timed(inputs, on_problem, history)
    while batch := list(islice(headlines, _BATCH)):
        named = [batch[row] for row in _naming(scorer, [headline.title for headline in batch])]
        history.mentions += [mention for scored in scorer.headlines(named) for mention in mentions_of(scored)]
    return history


def _naming(scorer: Scorer, titles: list[str]) -> list[int]:
    """Most headlines name no watched company, and need no model."""
    return sorted({match.row for match in scorer.watchlist.find_all(titles)})


def _timed(
    inputs: Iterable[list[Input]], on_problem: Callable[[str | None], None], history: History
) -> Iterator[Headline]:
    latest = datetime.now(UTC)
    for row in chain.from_iterable(inputs):
        if not isinstance(record := row.record, Headline):
            if (row.problem or "").endswith(f"{UNTITLED}."):
                history.untitled += 1  # Archives hold a few, and they could never alert.
            else:
                on_problem(row.problem)
            continue
        history.rows += 1
        if own := record.fetched_at or record.published_at:
            history.times.append(own)
        record.fetched_at = latest = own or latest
        yield record


async def of_topics(settings: Settings, scorer: Scorer, watchlist: Watchlist | None, days: float) -> History:
    """With a watchlist, the stored headlines are scored for it. Without, the stored mentions stand."""
    config, since = await read_config(settings), datetime.now(UTC) - timedelta(days=days)
    companies = config.of(Company) if watchlist is None else watchlist.companies
    found: list[Mention] = []
    topic = settings.kafka.topic("mentions" if watchlist is None else "scored.headlines")
    async for records in scan(settings, [topic], since=since):
        if watchlist is None:
            found += read_all(Mention, records)
        else:
            found += _rescored(read_all(ScoredHeadline, records), scorer)
    mentions = [m for m in as_news(found) if m.company.id in companies and m.fetched_at >= since]
    times = [mention.fetched_at for mention in mentions]
    return History(companies.values(), config.of(Threshold).values(), mentions, len(times), times=times)


def _rescored(stored: list[ScoredHeadline], scorer: Scorer) -> Iterator[Mention]:
    stored = [stored[row] for row in _naming(scorer, [scored.title for scored in stored])]
    fresh = scorer.headlines([Headline(title=scored.title, lang=scored.lang) for scored in stored])
    for scored, again in zip(stored, fresh, strict=True):
        scored.companies = again.companies
        yield from mentions_of(scored)
