import json
from pathlib import Path
from typing import Literal

import msgspec
import pytest

from newsvane.schemas import RECORDS, incompatibilities, schema_of

FOLDER = Path(__file__).parents[2] / "docs" / "schemas"


@pytest.mark.parametrize("topic", RECORDS)
def test_the_records_still_fit_the_published_schema(topic):
    published = json.loads((FOLDER / f"{topic}.json").read_bytes())
    assert incompatibilities(published, schema_of(topic)) == []
    assert published == schema_of(topic), "Run: python -m newsvane.schemas docs/schemas"


def schema(*fields):
    inner = msgspec.defstruct("Inner", fields)
    return msgspec.json.schema(msgspec.defstruct("Outer", [("items", list[inner] | None)]))


ID, LABEL = ("id", str), ("label", Literal["a", "b"])


@pytest.mark.parametrize(
    "fields",
    [
        [ID],
        [("id", int), LABEL],
        [("id", str | None), LABEL],
        [ID, ("label", Literal["a", "b", "c"])],
        [ID, (*LABEL, "a")],
        [ID, LABEL, ("more", int)],
    ],
)
def test_an_incompatible_change_is_found_at_any_depth(fields):
    assert len(incompatibilities(schema(ID, LABEL), schema(*fields))) == 1


def test_an_optional_field_may_be_added():
    more = msgspec.defstruct("More", [("needed", int)])
    assert incompatibilities(schema(ID, LABEL), schema(ID, LABEL, ("more", more | None, None))) == []
