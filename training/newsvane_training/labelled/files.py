"""A user's file of labelled or rated texts."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import msgspec

from newsvane import intake
from newsvane.errors import NewsvaneError
from newsvane.folding import fold
from newsvane.records import Gravity, Label, Review, Risk
from newsvane.tables import Columns, Row, name_of, read_rows
from newsvane.tables.cells import OUT_OF, is_nothing, number_of, read_cell, spans_of, text_of
from newsvane.tables.records import TEXT_FIELDS
from newsvane_training.labelled.rows import Labelled, Ratings

log = logging.getLogger(__name__)
_COLUMNS = Columns(
    {
        **TEXT_FIELDS,
        "lang": ("language", "taal", "langue"),
        "rating": ("stars", "sterren", "étoiles"),
        "label": ("sentiment", "polarity", "tone", "toon", "tonalité", "class"),
        "company": ("entity", "bedrijf", "entreprise", "société"),
        "entities": ("companies",),
        **dict.fromkeys(("rating_min", "rating_max", "risk", "gravity", "split", "fold"), ()),
    },
    required=("title", "text"),
)
_LABELS = {
    **dict.fromkeys(("negative", "neg", "negatief", "negatif"), "negative"),
    **dict.fromkeys(("neutral", "neu", "neutraal", "neutre"), "neutral"),
    **dict.fromkeys(("positive", "pos", "positief", "positif"), "positive"),
}
_PARTS = {"train": "train", "training": "train", "test": "test"}
_PARTS |= dict.fromkeys(("dev", "val", "valid", "validation"), "dev")
_RISKS = {name: name for name in get_args(Risk)}
_GRAVITIES = {name: name for name in get_args(Gravity)}
_USUAL_SCALES = {(0, 5), (0.5, 5), (1, 5), (0, 10), (1, 10), (0, 100)}
_MOST_PROBLEMS = 5


def read_labelled(path: Path, ratings: Ratings) -> list[Labelled]:
    """Rows that lack a text, or both a label and a rating, are left out. A bad row is an error."""
    rows = list(read_rows(path, _COLUMNS))
    for row in rows:
        row.values = {field: cell for field, cell in row.values.items() if not is_nothing(cell)}
    reader = _Reader(rows, ratings)
    found: list[Labelled] = []
    problems, skipped = [], 0
    for row in rows:
        try:
            labelled = list(reader(row.values))
        except ValueError as error:
            problems.append(f"{name_of(path)}: row {row.number} {error}.")
        else:
            found += labelled
            skipped += not labelled
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        raise NewsvaneError("\n".join(problems[:_MOST_PROBLEMS] + [f"And {more:,} more rows."] * (more > 0)))
    if not found:
        raise NewsvaneError(f'{name_of(path)}: no row has a text and a "label", a "rating" or "entities".')
    if skipped:
        log.warning("%s: rows left out for lack of a text or a label: %d.", name_of(path), skipped)
    return found


def _one_of(names: Mapping[str, str], cell: object) -> Any:
    if (name := names.get(fold(text_of(cell)))) is None:
        raise ValueError(f"is not one of {', '.join(dict.fromkeys(names.values()))}")
    return name


def _text(values: Mapping[str, Any]) -> str:
    """Beside a title, the text is a review's body, or else an article's, which no model here reads."""
    first, second = ("text", "title") if "rating" in values else ("title", "text")
    text: str = read_cell("text", values.get(first, values.get(second, "")), text_of)
    return text


def _named(values: Mapping[str, Any]) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(str(values['company']).strip())}(?!\w)", _text(values), re.I)


def _number(cell: object) -> float | None:
    try:
        return number_of(str(cell).replace("−", "-"))
    except ValueError:
        return None


class _Reader:
    def __init__(self, rows: Sequence[Row], ratings: Ratings) -> None:
        # Without a word on their scale, ratings show it by reaching both ends of a usual one.
        rated = [number for row in rows if (number := _number(row.values.get("rating"))) is not None]
        ends = min(rated, default=0), max(rated, default=0)
        told = ratings.scale or any("rating_max" in row.values for row in rows)
        self._ratings = replace(ratings, scale=ends) if ends in _USUAL_SCALES and not told else ratings
        numbers = {_number(row.values.get("label")) for row in rows} - {None}
        self._numbered: dict[float | None, Label] = {}
        if numbers == {0, 1}:
            self._numbered = {0: "negative", 1: "positive"}
        elif -1 in numbers and numbers <= {-1, 0, 1}:
            self._numbered = {-1: "negative", 0: "neutral", 1: "positive"}
        # A company column says whose label it is, unless the texts mostly do not name it, as in reviews.
        asked = [v for row in rows if "company" in (v := row.values) and not {"rating", "entities"} & set(v)]
        named = sum(bool(_named(v)) for v in asked if type(v.get("title", v.get("text"))) is str)
        self._by_company = named > len(asked) / 2
        if asked and not self._by_company:
            log.warning(
                "Only %d of %d texts name their company: each label is the whole text's.", named, len(asked)
            )

    def __call__(self, values: dict[str, Any]) -> Iterator[Labelled]:
        text = _text(values)
        if not text.strip():
            return
        if problem := intake.problem(Review(text=text)):
            raise ValueError(f"is refused: {problem}")
        labelled = partial(
            Labelled,
            text,
            lang=fold(str(values.get("lang", ""))).partition(" ")[0] or None,
            part=_optional(values, "split", _PARTS),
            fold=read_cell("fold", values["fold"], text_of) if "fold" in values else None,
        )
        if "rating" in values and (self._ratings.overrule or "label" not in values):
            rating, label = self._rated(values)
            yield labelled(label, rating=rating)
        elif self._by_company and {"company", "label"} <= set(values):
            if (named := _named(values)) is None:
                raise ValueError(f"does not name its company {str(values['company'])[:60]!r}")
            yield labelled(span=named.span(), **self._verdict(values))
        elif "label" in values:
            label = read_cell("label", values["label"], self._label)
            yield labelled(label, rating=_number(values.get("rating")))
        if cell := values.get("entities"):
            spans = spans_of(cell, len(text))
            entities = msgspec.json.decode(cell) if isinstance(cell, str) else cell
            for span, entity in zip(spans, entities, strict=True):
                if entity.get("label") is not None:
                    yield labelled(span=span, **self._verdict(values | entity))

    def _label(self, cell: object) -> Any:
        if (number := _number(cell)) is None:
            return _one_of(_LABELS, cell)
        if number not in self._numbered:
            raise ValueError(
                "could mean any label. Write negative, neutral or positive; or -1, 0 and 1; or only 0 and 1. "
                'If these are ratings, head the column "rating"'
            )
        return self._numbered[number]

    def _verdict(self, values: Mapping[str, Any]) -> dict[str, Any]:
        label = read_cell("label", values["label"], self._label)
        if label != "negative":
            return {"label": label}
        risk, gravity = _optional(values, "risk", _RISKS), _optional(values, "gravity", _GRAVITIES)
        return {"label": label, "risk": risk, "gravity": gravity}

    def _rated(self, values: dict[str, Any]) -> tuple[float, Label]:
        if parts := OUT_OF.fullmatch(str(values["rating"])):
            values["rating"], values["rating_max"] = parts.groups()
        rating, low, high = (
            read_cell(field, values[field], number_of) if field in values else None
            for field in ("rating", "rating_min", "rating_max")
        )
        assert rating is not None
        return rating, self._ratings.label(rating, low, high)


def _optional(values: Mapping[str, Any], field: str, names: Mapping[str, str]) -> Any:
    return None if values.get(field) is None else read_cell(field, values[field], partial(_one_of, names))


def as_record(row: Labelled) -> dict[str, Any]:
    """The row as a line of JSON Lines that reads back the same."""
    said: dict[str, Any] = {"label": row.label, "rating": row.rating}
    if row.span:
        verdict = {"label": row.label, "risk": row.risk, "gravity": row.gravity}
        said = {"entities": [{"start": row.span[0], "end": row.span[1], **verdict}]}
    record = {"text": row.text, **said, "lang": row.lang, "split": row.part}
    return {field: value for field, value in record.items() if value is not None}
