"""One text, scored, with the words that drove each label."""

from msgspec import Struct

from newsvane.records import Headline, ScoredHeadline
from newsvane_services.web.backend import Backend
from newsvane_services.web.scoring import Span


class Reading(Struct):
    """`spans` place the words that drove the tone, and `company_spans` those for each of the companies."""

    scored: ScoredHeadline
    spans: list[Span]
    company_spans: list[list[Span]]


async def read_text(backend: Backend, headline: Headline) -> Reading:
    (scored,) = await backend.scoring.score(backend.config, [headline])
    places = [None, *((verdict.start, verdict.end) for verdict in scored.companies)]
    spans, *company_spans = await backend.scoring.explain([(scored.title, place) for place in places])
    return Reading(scored, spans, company_spans)
