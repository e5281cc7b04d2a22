"""Scored records with chosen labels."""

from datetime import UTC, datetime

from newsvane.records import Probabilities, ScoredHeadline, Verdict

_EVEN = Probabilities(0.3, 0.4, 0.3)


def scored_headline(id, rev="1", label="neutral", title=None, **companies):
    """`Belvix="negative"` adds that company with that label."""
    now = datetime.now(UTC)
    return ScoredHeadline(
        id=id,
        rev=rev,
        title=title or f"Headline {id}",
        lang="en",
        published_at=now,
        fetched_at=now,
        model="test",
        label=label,
        score=0.0,
        probabilities=_EVEN,
        companies=tuple(
            Verdict(name.lower(), name, 0, 1, its, 0.0, _EVEN) for name, its in companies.items()
        ),
    )
