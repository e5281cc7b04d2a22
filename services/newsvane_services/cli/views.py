"""The columns that a terminal shows of each kind of record."""

from typing import Any

from newsvane_services.cli.output import Columns


def _companies(record: Any) -> list[str]:
    return [f"{company.name} {company.score:+.2f}" for company in getattr(record, "companies", ())]


def _text(record: Any) -> str:
    if isinstance(record, dict):
        return str(record["error"])
    return str(getattr(record, "title", None) or record.text[:300])


SCORED: Columns = {"label": "label", "score": "score", "companies:24": _companies, "text": _text}
MENTIONS: Columns = {
    "published": "published_at",
    "company:14": "company.name",
    "label": "company.label",
    "score": "company.score",
    "title": "title",
}
ALERTS: Columns = {
    "time": "time",
    "company:14": "company",
    "risk:10": "risk",
    "gravity": "gravity",
    "title": "title",
}
DECISIONS: Columns = {
    "company:14": "mention.company.name",
    "decision": "decision",
    "reason:15": "reason",
    "title": "mention.title",
}
DEAD: Columns = {
    "received": "received_at",
    "reason:30": "reason",
    "value": lambda dead: dead.value[:200].decode(errors="replace"),
}
