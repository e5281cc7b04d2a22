"""What an import changes: the file's differences from the last import, laid over the dashboard's edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from newsvane.config.entries import Company, Entry, Imported
from newsvane.watchlist.file import LISTS
from newsvane.watchlist.renames import identified

_FIELDS = ("name", "ticker", "group", *LISTS)


@dataclass
class Changes:
    """`put` and `delete` have a company before its `Imported`, so an import that is cut short is redone."""

    added: list[Company] = field(default_factory=list)
    changed: list[Company] = field(default_factory=list)
    removed: list[Company] = field(default_factory=list)
    put: list[Entry] = field(default_factory=list)
    delete: list[Entry] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{len(self.added)} added, {len(self.changed)} changed, {len(self.removed)} removed"


def plan_import(
    rows: list[Company],
    imported: Mapping[str, Imported],
    current: Mapping[str, Company],
    *,
    by_hand: bool = False,
    spare_by_hand: bool = False,
) -> Changes:
    changes = Changes()
    listed = {row.id: row for row in identified(rows, imported, current)}
    for row in listed.values():
        last, now = imported.get(row.id), current.get(row.id)
        edited = last is None or any(getattr(last, name) != getattr(row, name) for name in _FIELDS)
        if edited and (merged := _merged(row, last, now)) != now:
            (changes.changed if now else changes.added).append(merged)
            changes.put.append(merged)
        if last is None or edited or last.by_hand != by_hand:
            changes.put.append(Imported(id=row.id, by_hand=by_hand, **{f: getattr(row, f) for f in _FIELDS}))
    for last in imported.values():
        if last.id not in listed and not (spare_by_hand and last.by_hand):
            if last.id in current:
                changes.removed.append(current[last.id])
                changes.delete.append(current[last.id])
            changes.delete.append(last)
    return changes


def _merged(row: Company, last: Company | None, now: Company | None) -> Company:
    """The company as it is now, with what the file has changed: field by field, and item by item."""
    if now is None:
        return row
    last = last or Company(id=row.id, name="")
    values = {}
    for name in _FIELDS:
        old, new, kept = getattr(last, name), getattr(row, name), getattr(now, name)
        if name in LISTS and kept != old:
            staying = [item for item in kept if item in new or item not in old]
            values[name] = (*staying, *(item for item in new if item not in old and item not in kept))
        elif new != old:
            values[name] = new
    return replace(now, **values)
