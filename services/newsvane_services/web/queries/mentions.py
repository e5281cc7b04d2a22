"""A company's headlines with what was decided about each, and the stories that they form."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from newsvane.alerts import GRAVITY_RANK, REASONS, Action, Decision, Reason
from newsvane.config.entries import Correction, correction_id
from newsvane.config.state import Config
from newsvane.records import Gravity, Label, Mention, Risk
from newsvane.store.alerts import read_mentions
from newsvane.store.counts import current_revs
from newsvane.verdicts import corrected
from newsvane_services.web.backend import Backend
from newsvane_services.web.queries.paging import filtered_page
from newsvane_services.web.wire import Page

STORY_MENTIONS = 500


class Explained(Struct, kw_only=True, gc=False):
    """`why` says `reason` in words. `spans` are the places in the title of the words that drove the label."""

    mention: Mention
    story: str
    outlets: int
    decision: Action
    reason: Reason
    why: str
    corrected: bool
    spans: Sequence[tuple[int, int]] = ()


class Story(Struct, kw_only=True, gc=False):
    """`title`, `url` and `label` are those of the headline that alerted, or else of the first."""

    id: str
    title: str
    url: str | None
    label: Label
    risk: Risk | None
    gravity: Gravity | None
    alerted: bool
    headlines: int
    outlets: int
    sources: list[str]
    first_at: datetime
    last_at: datetime


def explained(decision: Decision, config: Config) -> Explained:
    """A correction shows at once, before the worker has scored the article again."""
    mention = decision.mention
    correction = config.of(Correction).get(correction_id(mention.id, mention.company.id))
    if correction and correction.mention.title != mention.title:
        correction = None
    if correction and not (correction.label == mention.company.label and correction.gravity is None):
        # Only the model knows the risk of news that it had not called negative.
        verdict = corrected(mention.company, correction, mention.company.risk or "reputation")
        mention = replace(mention, company=replace(verdict, risk=verdict.risk and mention.company.risk))
    return Explained(
        mention=mention,
        story=decision.story,
        outlets=decision.outlets,
        decision=decision.decision,
        reason=decision.reason,
        why=REASONS[decision.reason],
        corrected=correction is not None,
    )


async def still_current(backend: Backend, decisions: list[Decision]) -> list[Explained]:
    """Leaves out a mention whose article has a later scoring: that one no longer names the company."""
    revs = await current_revs(backend.store, "headlines", [decision.mention.id for decision in decisions])
    config = backend.config
    items = (explained(decision, config) for decision in decisions)
    return [
        item
        for item, rev in zip(items, revs, strict=True)
        if item.corrected or item.mention.rev >= (rev or "")
    ]


async def find_mentions(
    backend: Backend,
    company_id: str,
    cursor: int,
    limit: int,
    label: Label | None = None,
    story: str | None = None,
) -> Page[Explained]:
    config = backend.config

    def wanted(decision: Decision) -> bool:
        return story in (None, decision.story) and (
            label is None or explained(decision, config).mention.company.label == label
        )

    page = await filtered_page(
        lambda offset, size: read_mentions(backend.store, company_id, limit=size, offset=offset),
        wanted,
        cursor,
        limit,
    )
    return Page(await still_current(backend, page.items), page.next)


async def mark_words(backend: Backend, items: Sequence[Explained]) -> None:
    """No word makes a headline neutral, and none explains a person's correction."""
    telling = [item for item in items if item.mention.company.label != "neutral" and not item.corrected]
    cases = [(item.mention.title, (item.mention.company.start, item.mention.company.end)) for item in telling]
    for item, spans in zip(telling, await backend.scoring.explain(cases), strict=True):
        item.spans = spans


async def find_stories(backend: Backend, company_id: str) -> list[Story]:
    """The stories of the company's latest headlines, the most recently reported first."""
    stories: dict[str, list[Explained]] = defaultdict(list)
    for item in (await find_mentions(backend, company_id, 0, STORY_MENTIONS)).items:
        stories[item.story].append(item)
    return [_story(newest_first[::-1]) for newest_first in stories.values()]


def _story(items: list[Explained]) -> Story:
    lead = next((item for item in items if item.decision == "alert"), items[0])
    sources = list(dict.fromkeys(item.mention.source for item in items if item.mention.source))
    verdict = lead.mention.company
    gravest = max((item.mention.company.gravity for item in items), key=GRAVITY_RANK.__getitem__)
    return Story(
        id=lead.story,
        title=lead.mention.title,
        url=lead.mention.url,
        label=verdict.label,
        risk=verdict.risk,
        gravity=gravest if verdict.gravity else None,
        alerted=lead.decision == "alert",
        headlines=len(items),
        outlets=max(len(sources), *(item.outlets for item in items)),
        sources=sources,
        first_at=items[0].mention.published_at,
        last_at=items[-1].mention.published_at,
    )
