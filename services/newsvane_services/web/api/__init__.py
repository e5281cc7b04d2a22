"""The routes under /api/v1."""

from fastapi import APIRouter

from newsvane_services.web.api import companies, edits, export, news, operations, texts
from newsvane_services.web.wire import API, Problem, content

_FAILURES = {
    401: "A token is needed",
    403: "Another host or origin, or a token that only reads",
    404: "No such thing",
    413: "The body or the batch is too large",
    422: "The request is not valid",
    503: "Kafka or Redis is away",
}

router = APIRouter(
    prefix=API,
    responses={status: {"description": text, **content(Problem)} for status, text in _FAILURES.items()},
)
for module in (news, companies, edits, texts, export, operations):
    router.include_router(module.router, tags=[module.__name__.rpartition(".")[2]])
