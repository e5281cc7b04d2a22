"""The two teachers: what each starts from, which languages it teaches, and what it learns from."""

from collections.abc import Callable
from dataclasses import dataclass

from newsvane_training.headlines.data import COMPANY_LABELS, COMPANY_SETS, Data, Row


@dataclass(frozen=True)
class Course:
    name: str
    base: str
    rate: float
    languages: tuple[str, ...]
    passes: Callable[[Data], list[list[Row]]]  # the rows that matter most come again, and last


def _named(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["entities"]]


def _bare(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not row["entities"]]


def _english(data: Data) -> list[list[Row]]:
    company, sentfin = data.labelled("train", "company_en"), data.labelled("train", "sentfin")
    tweets = data.labelled("train", "twitter_financial_news")[::4]
    return [
        company + sentfin + tweets + data.added("real_en.*"),
        data.added("headlines/real_en.*", "headlines/invented_markets_en.*") + sentfin,
        _named(company) + sentfin,
    ]


def _multilingual(data: Data) -> list[list[Row]]:
    """It learns from English too, where labels are plentiful."""
    company = data.labelled("train", *COMPANY_SETS)
    sentfin, ecosent = data.labelled("train", "sentfin"), data.labelled("train", "ecosent")
    others = data.labelled("train", "invented") + data.labelled("train", "twitter_financial_news")[::8]
    again = _named(company + data.added(*COMPANY_LABELS))
    more = data.added("headlines/real_nl.*", "headlines/real_fr.*")
    last = [row for row in again if row["lang"] != "en"] + _named(more) + _bare(more)[::2] + ecosent
    last += data.added("headlines/invented_companies_nl.*", "headlines/invented_economy_nl.*")
    return [
        _named(company) + _bare(company)[::2] + sentfin + ecosent + others,
        again + sentfin[::2] + ecosent[::4],
        last + _named(data.added("headlines/real_en.*"))[::3],
    ]


ENGLISH = Course("english", "FacebookAI/roberta-base", 6e-5, ("en",), _english)
MULTILINGUAL = Course(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    1e-4,
    ("nl", "fr"),
    _multilingual,
)
COURSES = (MULTILINGUAL, ENGLISH)
