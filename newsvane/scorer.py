"""Scores headlines and reviews. The worker, the commands and the API all use this one path."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path

from newsvane.config.entries import Company, Correction, correction_id
from newsvane.errors import NewsvaneError
from newsvane.identity import rev_scoring
from newsvane.intake import Stamp, problem, stamp
from newsvane.model import Model, Predictions
from newsvane.records import Headline, Mention, Review, ScoredHeadline, ScoredReview, Verdict
from newsvane.verdicts import corrected, harms, judgements, language
from newsvane.watchlist import Match, Watchlist, company_id

Entities = Sequence[Sequence[tuple[int, int]] | None]
_BATCH = 4096


class Scorer:
    """Judges the tone of each text, and its meaning for each company of the watchlist that it names.

    `watchlist` is a `Watchlist` or its file. The models are folders, and default to the bundled ones.
    """

    def __init__(
        self,
        watchlist: Watchlist | str | PathLike[str] | None = None,
        model: Model | str | PathLike[str] | None = None,
        review_model: str | PathLike[str] | None = None,
    ) -> None:
        if isinstance(watchlist, str | PathLike):
            watchlist = Watchlist.load(Path(watchlist))
        self.watchlist = Watchlist(()) if watchlist is None else watchlist
        if model is None or isinstance(model, str | PathLike):
            model = Model.load(Path(model) if model else None)
        self.model = model
        self._review_folder = Path(review_model) if review_model else None
        self.corrections: Mapping[str, Correction] = {}
        self.config_offset = 0

    @cached_property
    def review_model(self) -> Model:
        return Model.load(self._review_folder, kind="reviews")

    def score(self, texts: str | Iterable[str]) -> list[ScoredHeadline]:
        """One record for each text of a list or a pandas column, in order."""
        rows = enumerate([texts] if isinstance(texts, str) else texts)
        scored: list[ScoredHeadline] = []
        while batch := [_headline(position, text) for position, text in islice(rows, _BATCH)]:
            scored += self.headlines(batch)
        return scored

    def headlines(
        self,
        headlines: Sequence[Headline],
        entities: Entities | None = None,
        stamps: Sequence[Stamp] | None = None,
    ) -> list[ScoredHeadline]:
        """A headline that has `entities` gets exactly those as its companies. `stamps` come from Kafka."""
        if not headlines:
            return []
        titles = [headline.title for headline in headlines]
        stamps = stamps or _stamps_now(headlines)
        matches = self.watchlist.find_all(titles)
        if entities is not None:
            matches = _given_matches(titles, entities, matches)
        predictions = self.model.predict(titles, [(m.row, m.start, m.end) for m in matches])
        model = self.model.name
        scoring = rev_scoring(self.config_offset, model)
        scored = [
            ScoredHeadline(
                id=id,
                rev=origin + scoring,
                url=headline.url,
                source=headline.source,
                lang=lang,
                foreign=foreign,
                published_at=published,
                fetched_at=fetched,
                backfill=headline.backfill,
                model=model,
                label=label,
                score=score,
                probabilities=probabilities,
                title=headline.title,
            )
            for headline, (id, origin, published, fetched), (label, score, probabilities), (
                lang,
                foreign,
            ) in zip(
                headlines,
                stamps,
                judgements(predictions.tone),
                map(language, [headline.lang for headline in headlines], predictions.language.tolist()),
                strict=True,
            )
        ]
        # Set apart, as a call with over 15 keywords goes through a dict and costs twice as much.
        for record, headline in zip(scored, headlines, strict=True):
            record.keywords, record.genres = headline.keywords, headline.genres
        if matches:
            self._judge_companies(scored, matches, predictions)
        return scored

    def _judge_companies(
        self, scored: list[ScoredHeadline], matches: list[Match], predictions: Predictions
    ) -> None:
        for match, (label, score, probabilities), (risk, gravity) in zip(
            matches,
            judgements(predictions.company),
            harms(predictions),
            strict=True,
        ):
            record, company = scored[match.row], match.company
            verdict = Verdict(company.id, company.name, match.start, match.end, label, score, probabilities)
            if label == "negative":
                verdict.risk, verdict.gravity = risk, gravity
            if self.corrections:
                correction = self.corrections.get(correction_id(record.id, company.id))
                if correction and correction.mention.title == record.title:  # An edited title is judged anew.
                    verdict = corrected(verdict, correction, risk)
            record.companies += (verdict,)

    def reviews(self, reviews: Sequence[Review], stamps: Sequence[Stamp] | None = None) -> list[ScoredReview]:
        """A review counts, with its own tone, for the company that its subject names, or else its source."""
        if not reviews:
            return []
        model = self.review_model
        predictions = model.predict([review.text for review in reviews])
        scoring = rev_scoring(self.config_offset, model.name)
        scored = [
            ScoredReview(
                id=id,
                rev=origin + scoring,
                url=review.url,
                source=review.source,
                lang=lang,
                foreign=foreign,
                published_at=published,
                fetched_at=fetched,
                backfill=review.backfill,
                model=model.name,
                label=label,
                score=score,
                probabilities=probabilities,
                text=review.text,
                rating=review.rating,
                rating_min=review.rating_min,
                rating_max=review.rating_max,
                subject=review.subject,
            )
            for review, (id, origin, published, fetched), (label, score, probabilities), (
                lang,
                foreign,
            ) in zip(
                reviews,
                stamps or _stamps_now(reviews),
                judgements(predictions.tone),
                map(language, [review.lang for review in reviews], predictions.language.tolist()),
                strict=True,
            )
        ]
        for match in self.watchlist.find_all([reviewed(review) for review in reviews], doubt=False):
            record, company = scored[match.row], match.company
            record.companies += (
                Verdict(company.id, company.name, 0, 0, record.label, record.score, record.probabilities),
            )
        return scored


def reviewed(review: Review | ScoredReview) -> str:
    """The text that names the company reviewed."""
    return review.subject or review.source or ""


def mentions_of(scored: ScoredHeadline) -> list[Mention]:
    return [
        Mention(
            id=scored.id,
            rev=scored.rev,
            url=scored.url,
            source=scored.source,
            lang=scored.lang,
            foreign=scored.foreign,
            published_at=scored.published_at,
            fetched_at=scored.fetched_at,
            backfill=scored.backfill,
            model=scored.model,
            title=scored.title,
            company=company,
        )
        for company in scored.companies
    ]


def _headline(position: int, text: object) -> Headline:
    if not isinstance(text, str):
        raise NewsvaneError(f"Text {position} is {text!r}, not a string. Drop the missing values first.")
    headline = Headline(title=text)
    if reason := problem(headline):
        raise NewsvaneError(f"Text {position}: {reason}.")
    return headline


def _stamps_now(records: Sequence[Headline | Review]) -> list[Stamp]:
    now = int(time.time() * 1000)
    return [stamp(record, now) for record in records]


def _given_matches(titles: list[str], entities: Entities, found: list[Match]) -> list[Match]:
    watched = {(match.row, match.start, match.end): match.company for match in found}
    matches = [match for match in found if entities[match.row] is None]
    for row, spans in enumerate(entities):
        for start, end in spans or ():
            if not 0 <= start < end <= len(titles[row]):
                raise NewsvaneError(f"The entity at {start}..{end} lies outside its text: {titles[row]!r}.")
            name = titles[row][start:end]
            company = watched.get((row, start, end)) or Company(id=company_id(name), name=name)
            matches.append(Match(row, start, end, company))
    return matches
