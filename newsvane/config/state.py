"""The config topic as it stood at one offset."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, cast

import msgspec

from newsvane.config.entries import KINDS, Entry
from newsvane.records import Reader

log = logging.getLogger(__name__)
Kind = TypeVar("Kind", bound=Entry)
_READERS = {name: Reader(kind) for name, kind in KINDS.items()}
_NONE: Mapping[str, Entry] = {}


@dataclass(frozen=True)
class Config:
    """Never changes. `offset` is the next one to read, and `written` gives each key's last offset."""

    offset: int = 0
    entries: Mapping[type[Entry], Mapping[str, Entry]] = field(default_factory=dict)
    written: Mapping[str, int] = field(default_factory=dict)

    def of(self, kind: type[Kind]) -> Mapping[str, Kind]:
        """The entries of one kind, by id. It stays the same object until one of them changes."""
        return cast(Mapping[str, Kind], self.entries.get(kind, _NONE))

    def after(self, records: Iterable[tuple[int, bytes | None, bytes | None]]) -> "Config":
        """The state once these (offset, key, value) records are applied."""
        changed: dict[type[Entry], dict[str, Entry]] = {}
        written = dict(self.written)
        next_offset = self.offset
        for offset, raw_key, value in records:
            next_offset = offset + 1
            key = (raw_key or b"").decode(errors="replace")
            name, _, entry_id = key.partition(":")
            if name not in KINDS:  # A later release's kind, during a rolling upgrade.
                continue
            kind = KINDS[name]
            if kind not in changed:
                changed[kind] = dict(self.of(kind))
            try:
                if value:
                    changed[kind][entry_id] = _READERS[name](value)
                else:
                    changed[kind].pop(entry_id, None)
            except msgspec.DecodeError as error:
                log.error("Skipped %r at offset %d of the config topic: %s", key, offset, error)
            else:
                written[key] = offset
        return Config(next_offset, {**self.entries, **changed}, written)
