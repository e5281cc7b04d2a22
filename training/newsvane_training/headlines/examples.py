"""Turn labelled and taught headlines into the student's examples, with harmless variations."""

import random
from collections.abc import Iterator, Sequence

from newsvane.model.predictions import GRAVITIES, LABELS, RISKS
from newsvane_training.bigru import Example, one_hot
from newsvane_training.headlines.data import Row, entities

_OUTLETS = (
    *("Reuters", "Bloomberg", "CNBC", "Financial Times", "WSJ", "Yahoo Finance", "BBC News", "The Guardian"),
    *("NOS", "NU.nl", "De Telegraaf", "AD.nl", "FD", "De Tijd", "RTL Nieuws", "de Volkskrant", "HLN", "NRC"),
    *("Le Monde", "Les Echos", "Le Figaro", "BFMTV", "L'Echo", "Ouest-France", "franceinfo", "La Tribune"),
)
# What each head counts for, beside a company's label.
_TONE, _RISK, _GRAVITY = 0.7, 0.4, 0.7


def _times(weight: float, probabilities: Sequence[float]) -> list[float]:
    return [weight * p for p in probabilities]


def as_taught(row: Row) -> Row:
    """A labelled row in the form of a taught one: probabilities in place of names of classes."""
    found = []
    for entity in entities(row):
        targets = {
            "start": entity["start"],
            "end": entity["end"],
            "company": one_hot(LABELS, entity["label"]),
        }
        if entity["label"] == "negative" and "gravity" in row:
            targets |= {"risk": one_hot(RISKS, row["risk"]), "gravity": one_hot(GRAVITIES, row["gravity"])}
        found.append(targets)
    tone = {"tone": one_hot(LABELS, row["label"])} if "label" in row else {}
    return {"text": row["text"], "entities": found, **tone}


def examples_of(row: Row) -> Iterator[Example]:
    """A taught row's examples: one for its tone, and one for each name."""
    if "tone" in row:
        yield Example(row["text"], {"tone": _times(_TONE, row["tone"])})
    for entity in row["entities"]:
        targets = {"company": entity["company"]}
        for head, share in (("risk", _RISK), ("gravity", _GRAVITY)):
            if head in entity:
                targets[head] = _times(share * entity["company"][0], entity[head])
        yield Example(row["text"], targets, (entity["start"], entity["end"]))


def varied(row: Row, names: Sequence[str], rng: random.Random) -> Row:
    """The same news, often of other companies, and at times with an outlet's suffix.

    Capitals and accents need no variation: the tokeniser does not see them.
    """
    text, done, found = "", 0, []
    for entity in row["entities"]:
        if entity["start"] < done:
            continue
        text += row["text"][done : entity["start"]]
        name = rng.choice(names) if rng.random() < 0.5 else row["text"][entity["start"] : entity["end"]]
        found.append(entity | {"start": len(text), "end": len(text) + len(name)})
        text, done = text + name, entity["end"]
    text += row["text"][done:]
    if rng.random() < 0.12:
        text += f" - {rng.choice(_OUTLETS if rng.random() < 0.8 else names)}"
    return row | {"text": text, "entities": found}
