"""A company's latest headlines, and the story that a new one belongs to."""

import re
from collections import deque

from newsvane.records import Mention

MAX_REPORTS = 256


def news_time(mention: Mention) -> float:
    """Unix seconds. Nothing is published after it is fetched, whatever its feed says."""
    return min(mention.published_at, mention.fetched_at).timestamp()


def _grams(mention: Mention) -> set[str]:
    text = mention.title[: mention.company.start] + " " + mention.title[mention.company.end :]
    words = [f" {word} " for word in re.findall(r"\w+", text.lower())]
    return {word[at : at + 4] for word in words for at in range(len(word) - 3)}


class Reports:
    def __init__(self) -> None:
        self._held: deque[tuple[float, set[str], str]] = deque(maxlen=MAX_REPORTS)

    def story_of(self, mention: Mention) -> str | None:
        grams, now = _grams(mention), news_time(mention)
        links = (
            (len(grams & other) / (len(grams) * len(other) or 1) ** 0.5, story)
            for time, other, story in self._held
            if abs(now - time) < 3 * 86_400
        )
        likeness, story = max(links, default=(0, None))
        return story if likeness > 0.2 else None

    def add(self, mention: Mention, story: str) -> bool:
        self._held.append((news_time(mention), _grams(mention), story))
        return True
