"""JSON in and out with msgspec, the library of the records, and its description in OpenAPI."""

from typing import Any, Generic, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from msgspec import Struct

from newsvane.records import encode

API = "/api/v1"
MAX_BODY = 2**20
MAX_BATCH = 1000

Item = TypeVar("Item")
SCHEMAS: dict[str, Any] = {}
"""The components that the routes' descriptions refer to."""


class Page(Struct, Generic[Item]):
    """Pass `next` as `cursor` to get the following page. It is null on the last one."""

    items: list[Item]
    next: str | None = None


class Problem(Struct):
    detail: str


def page_of(items: list[Item], cursor: int, limit: int) -> Page[Item]:
    end = cursor + limit
    return Page(items[cursor:end], str(end) if end < len(items) else None)


def reply(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


async def read_body(request: Request, kind: type[Item]) -> Item:
    try:
        return msgspec.json.decode(await request.body(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(422, f"The body is not the JSON expected: {error}") from error


def content(kind: object) -> dict[str, Any]:
    (schema,), components = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    SCHEMAS.update(components)
    return {"content": {"application/json": {"schema": schema}}}


def described(answer: object, body: object = None, status: int = 200) -> dict[str, Any]:
    """The arguments of a route that answers with one type, and may take another."""
    return {
        "status_code": status,
        "response_class": Response,
        "responses": {status: content(answer) if answer else {}},
        "openapi_extra": {"requestBody": {"required": True, **content(body)}} if body else None,
    }
