"""The records of the decisions and alerts topics. A stored format: add optional fields, and nothing else."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from newsvane.records import SCHEMA, Gravity, Mention, Risk

AlertKind = Literal["story", "escalation", "summary", "spike", "silence"]
Action = Literal["alert", "digest", "none"]
Reason = Literal[
    "alerted",
    "escalated",
    "spike",
    "capped",
    "minor",
    "under_threshold",
    "same_story",
    "too_old",
    "muted",
    "no_rule",
    "not_negative",
    "foreign",
    "backfill",
    "repeat",
]

REASONS: dict[Reason, str] = {
    "alerted": "The first headline of its story that qualified.",
    "escalated": "Its story had alerted, and then grew graver or reached many more outlets.",
    "spike": "It took the company's bad news far above its usual level.",
    "capped": "The company had reached its daily cap of alerts.",
    "minor": "The news is less grave than the rule asks.",
    "under_threshold": "Negative, but the score is under the threshold.",
    "same_story": "Its story had already been reported.",
    "too_old": "The article was too old when it was fetched.",
    "muted": "The company or the story was muted.",
    "no_rule": "The company's rules leave out its risk, language or source.",
    "not_negative": "The news is not negative for the company.",
    "foreign": "The headline is in a language that the model does not read.",
    "backfill": "It came as history (a backfill, a rescore or a first poll), which never alerts.",
    "repeat": "The article had already been decided.",
}

GRAVITY_RANK: dict[Gravity | None, int] = {None: 0, "minor": 0, "material": 1, "grave": 2}
EVERYONE = "*"  # In place of a destination's name.
Digests = dict[str, Reason | None]


class Alert(Struct, kw_only=True, gc=False):
    """Something that interrupts a person. A repeat has the same `id`.

    `time` is when the article was fetched. `note` says why any kind but `story` was raised. `words` drove the
    score, and `spans` are their places in `title`. No `destinations` means all of them. A `silence` alert is
    about sources, so it has no company, score or story.
    """

    schema: int = SCHEMA
    id: str
    kind: AlertKind = "story"
    rule: str = "default"
    company: str | None = None
    company_id: str | None = None
    title: str
    url: str | None = None
    source: str | None = None
    lang: str | None = None
    article: str | None = None
    time: datetime
    published_at: datetime | None = None
    score: float | None = None
    risk: Risk | None = None
    gravity: Gravity | None = None
    story: str | None = None
    outlets: int = 1
    words: tuple[str, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()
    note: str | None = None
    destinations: tuple[str, ...] = ()

    def is_for(self, destination: str) -> bool:
        return not self.destinations or destination in self.destinations


class Decision(Struct, kw_only=True, gc=False):
    """What was done about one mention, and why. `outlets` counts those of its story.

    `digests` gives the reason for which each destination's digest lists it, or null if that one does not. `*`
    stands for the destinations not named. What alerts one destination may be in the digest of another.
    """

    schema: int = SCHEMA
    mention: Mention
    story: str
    outlets: int = 1
    decision: Action
    reason: Reason
    rule: str = "default"
    alerts: tuple[Alert, ...] = ()
    digests: Digests = {}
