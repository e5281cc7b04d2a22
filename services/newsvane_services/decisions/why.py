"""Looks up what was decided about an article."""

from newsvane.errors import NewsvaneError
from newsvane.model import Model
from newsvane.settings import Settings
from newsvane.store.alerts import read_alert, read_article
from newsvane.store.alerts.write import link_id
from newsvane.store.connection import open_store
from newsvane.store.counts import current_revs
from newsvane_services.decisions.explained import Explained, explained


async def explain_article(settings: Settings, article: str) -> list[Explained]:
    """One line for each watched company that it names."""
    async with open_store(settings) as store:
        if (alert := await read_alert(store, article)) and alert.article:
            article = alert.article
        decisions = await read_article(store, article) or await read_article(store, f"https://{article}")
        if not decisions:
            scored = any(await current_revs(store, "headlines", [link_id(article) or article]))
            raise NewsvaneError(
                "That article was scored, and no decision is kept for it: it names no watched company, "
                "the alerter has yet to reach it, or much newer news of the company has displaced it."
                if scored
                else "No article with that address or id is known. No source carried it, or it is over 35 "
                "days old. `newsvane status` shows the sources, and `newsvane score` tries a headline."
            )
    model, lines = Model.load(settings.model), [explained(decision) for decision in decisions]
    for line, decision in zip(lines, decisions, strict=True):
        company = decision.mention.company
        spans = model.explain(line.title, (company.start, company.end))
        line.words = tuple(line.title[start:end] for start, end in spans)
    return lines
