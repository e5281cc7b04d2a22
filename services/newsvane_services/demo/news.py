"""Invents the news. A moment always has the same news, so a restart adds no doubles."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

from newsvane_services.demo import texts

_HOUR, _DAY = 3600, 86_400
HISTORY_DAYS = 8
_HISTORY_STEP, _REVIEW_STEP = 900, 4 * _HOUR
_TRICKLE_STEP, _STORY_STEP, _LIVE_REVIEW_STEP = 5, 120, 60
_FOLLOW_UPS = (0, 4, 8, 13, 19, 26)  # Seconds after the first outlet.
# A story that was told before does not alert, so the past and the present share none.
_OLD_STORIES = 10
_LIVE_STORIES = len(texts.COMPANIES) * len(texts.STORIES) - _OLD_STORIES
_MOODS: list[Mapping[str, tuple[str, ...]]] = [texts.GOOD, texts.PLAIN, texts.DIPS]


class Item(NamedTuple):
    """A headline of an outlet or, with `stars`, a review on the page of a language."""

    time: int
    place: str
    text: str
    stars: int | None = None


def history(now: int) -> Iterator[Item]:
    start = now - HISTORY_DAYS * _DAY
    # Bad news is old enough not to alert: the first alert should be the story that breaks live.
    calm = now - 28 * _HOUR
    for moment in _moments(start, now, _HISTORY_STEP):
        if moment < calm or _mood(moment) is not texts.DIPS:
            yield _everyday(moment)
    yield from map(_review, _moments(start, now, _REVIEW_STEP))
    for moment in _moments(start, calm, 20 * _HOUR):
        yield from _story(moment, _LIVE_STORIES + moment // (20 * _HOUR) % _OLD_STORIES, slower=200)


def live(began: int, after: int, now: int, first: int = 0) -> Iterator[Item]:
    """What is published after `after` and up to `now`, if story number `first` broke at `began`."""
    yield from map(_everyday, _moments(after, now, _TRICKLE_STEP))
    yield from map(_review, _moments(after, now, _LIVE_REVIEW_STEP))
    for offset in _moments(max(-1, after - began - _STORY_STEP), now - began, _STORY_STEP):
        story = _story(began + offset, (first + offset // _STORY_STEP) % _LIVE_STORIES)
        yield from (item for item in story if after < item.time <= now)


def stories_told(began: int, now: int) -> int:
    return (now - began) // _STORY_STEP + 1


def _moments(after: int, until: int, step: int) -> range:
    return range(after - after % step + step, until + 1, step)


def _mood(moment: int) -> Mapping[str, tuple[str, ...]]:
    return Random(f"mood {moment}").choices(_MOODS, [4, 5, 1])[0]


def _everyday(moment: int) -> Item:
    dice = Random(moment)
    outlet = dice.choice(list(texts.OUTLETS))
    wordings = _mood(moment)[texts.OUTLETS[outlet][1]]
    company = dice.choice(list(texts.COMPANIES))
    title = dice.choice(wordings).format(company, n=dice.randint(3, 29), place=dice.choice(texts.PLACES))
    return Item(moment, outlet, title)


def _story(moment: int, number: int, slower: int = 1) -> Iterator[Item]:
    # The two counts share no divisor, so every company gets every story before any pair returns.
    company = list(texts.COMPANIES)[number % len(texts.COMPANIES)]
    wordings = texts.STORIES[number % len(texts.STORIES)]
    for delay, outlet, wording in zip(_FOLLOW_UPS, texts.OUTLETS, wordings, strict=True):
        yield Item(moment + delay * slower, outlet, wording.format(company))


def _review(moment: int) -> Item:
    dice = Random(-moment)
    lang = dice.choice(list(texts.REVIEWS))
    _, openings, endings = texts.REVIEWS[lang]
    stars = dice.choices([1, 3, 5], [2, 1, 4])[0]
    return Item(moment, lang, f"{dice.choice(openings[stars])} {dice.choice(endings[stars])}", stars)
