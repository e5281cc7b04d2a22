"""The entries of the config topic. Each is keyed `kind:id`, and an empty value deletes it."""

from datetime import datetime

from msgspec import Struct

from newsvane.records import SCHEMA, Gravity, Label, Mention


class Entry(Struct, kw_only=True, frozen=True):
    schema: int = SCHEMA
    id: str


class Company(Entry, kw_only=True, frozen=True):
    name: str
    aliases: tuple[str, ...] = ()
    ticker: str | None = None
    require: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    group: str | None = None


class Imported(Company, kw_only=True, frozen=True):
    """A company as the watchlist file last gave it, so that the next import publishes only differences.

    `by_hand`: it came from another file than the one that `up` and `serve` follow, which then leave it be.
    """

    by_hand: bool = False


class FollowedFile(Entry, kw_only=True, frozen=True):
    """The watchlist file that is followed: a hash of its last good list, and why it cannot be read now."""

    digest: str = ""
    problem: str | None = None


class Mute(Entry, kw_only=True, frozen=True):
    """Silences a company, or only one story of it."""

    company: str
    story: str | None = None
    since: datetime
    until: datetime


class Threshold(Entry, kw_only=True, frozen=True):
    """The score at which the company `id` alerts, saved in the dashboard. It overrides the settings."""

    value: float


class Correction(Entry, kw_only=True, frozen=True):
    """A user's label for one mention. It holds the mention, so that it outlives the topics' retention."""

    mention: Mention
    label: Label
    gravity: Gravity | None = None
    at: datetime


class Marker(Entry, kw_only=True, frozen=True):
    """When something happened: `rescore` was asked for, or `destination:NAME` was first seen."""

    at: datetime


KINDS: dict[str, type[Entry]] = {
    "company": Company,
    "imported": Imported,
    "file": FollowedFile,
    "mute": Mute,
    "threshold": Threshold,
    "correction": Correction,
    "marker": Marker,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def key_of(entry: Entry) -> bytes:
    return f"{_NAMES[type(entry)]}:{entry.id}".encode()


def correction_id(article: str, company: str) -> str:
    return f"{article}:{company}"
