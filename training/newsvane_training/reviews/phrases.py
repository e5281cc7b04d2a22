"""Customer reviews put together from model-written phrases, for the trades that no review set covers."""

import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from newsvane_training.bigru import Example

Phrases = Mapping[str, Sequence[str]]
_TONES = {"negative": (0.95, 0.04, 0.01), "neutral": (0.15, 0.7, 0.15), "positive": (0.01, 0.04, 0.95)}
_WORDS = {"negative": "bad", "neutral": "middling", "positive": "good"}
# "Not bad" is faint praise, and of "A, but B" it is B that counts more.
_FAINT_PRAISE, _ENDS_BADLY, _ENDS_WELL = (0.05, 0.35, 0.6), (0.55, 0.4, 0.05), (0.07, 0.38, 0.55)


@cache
def phrases() -> dict[str, Phrases]:
    return tomllib.loads((Path(__file__).parent / "phrases.toml").read_text(encoding="utf-8"))


def _framed(known: Phrases, frame: str, word: str, rng: random.Random) -> str:
    return rng.choice(known[frame]).format(thing=rng.choice(known["thing"]), word=rng.choice(known[word]))


def _remark(known: Phrases, label: str, rng: random.Random) -> str:
    if rng.random() < 0.55:
        return rng.choice(known[label])
    if label == "negative" and rng.random() < 0.4:
        return _framed(known, "denied", "good", rng)
    return _framed(known, "affirmed", _WORDS[label], rng)


def _review(known: Phrases, rng: random.Random) -> tuple[list[str], Sequence[float]]:
    kind = rng.choices([*_TONES, "turning", "faint"], (38, 7, 40, 12, 3))[0]
    if kind == "faint":
        return [_framed(known, "denied", "bad", rng)], _FAINT_PRAISE
    if kind == "turning":
        first, last = rng.sample(["negative", "positive"], 2)
        turn = f"{_remark(known, first, rng)}, {rng.choice(known['but'])} {_remark(known, last, rng)}"
        more = [_remark(known, last, rng) for _ in range(rng.choice((0, 0, 2)))]
        return [turn, *more], _TONES[last] if more else _ENDS_BADLY if last == "negative" else _ENDS_WELL
    return [_remark(known, kind, rng) for _ in range(rng.choice((1, 1, 1, 2, 2, 3)))], _TONES[kind]


def composed(lang: str, count: int, rng: random.Random) -> Iterator[Example]:
    known = phrases()[lang]
    for _ in range(count):
        remarks, tone = _review(known, rng)
        parts = [*rng.sample(known["context"], rng.choice((0, 0, 1, 2))), *remarks]
        yield Example("".join(part + rng.choice((". ", ". ", ", ", "! ")) for part in parts), {"tone": tone})
