"""Invented mentions and alerts, whose labels do not depend on a model."""

from datetime import UTC, datetime, timedelta

from newsvane.alerts import Alert
from newsvane.identity import digest
from newsvane.records import Mention, Probabilities, Verdict

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
# No two of these are one story.
EVENTS = (
    "Acme recalls kettles after fires",
    "Hackers leak customer passwords from Acme",
    "Dockers strike halts Acme shipments",
    "Acme fined over misleading advertising",
    "Profit slumps at Acme",
    "Acme chief resigns abruptly",
    "Farmers blame Acme for polluted river",
    "Acme loses army helmet contract",
    "Moody's downgrades Acme bonds",
    "Acme shuts Lisbon warehouse",
    "Patent jury rules against Acme",
    "Racist poster embarrasses Acme",
)


def mention(
    title,
    hours=0,
    *,
    company="Acme",
    score=-0.9,
    gravity="material",
    risk="legal",
    source="courier.example",
    age=0,
    id=None,
    rev=1,
    start=START,
    **fields,
):
    """Fetched `hours` after `start`, and published `age` hours before that."""
    label = "negative" if score < -0.1 else "positive" if score > 0.1 else "neutral"
    harm = (risk, gravity) if label == "negative" else ()
    at, fetched = title.index(company), start + timedelta(hours=hours)
    odds = Probabilities(max(-score, 0), 1 - abs(score), max(score, 0))
    return Mention(
        id=id or digest(title, source),
        rev=f"{rev:04}",
        source=source,
        published_at=fetched - timedelta(hours=age),
        fetched_at=fetched,
        model="invented",
        title=title,
        company=Verdict(company.lower(), company, at, at + len(company), label, score, odds, *harm),
        **{"lang": "en", **fields},
    )


def alert(number, age=0, **fields):
    now = datetime.now(UTC)
    usual = {"company": "Acme", "company_id": "acme", "title": f"Acme trouble {number}", "time": now}
    facts = {"score": -0.9, "risk": "legal", "gravity": "material", "story": f"story-{number}"}
    return Alert(id=f"alert-{number}", published_at=now - timedelta(hours=age), **usual | facts | fields)
