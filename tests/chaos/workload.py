"""Seeded traffic with known answers: articles, edits, late re-crawls, poison, and bad news to alert on."""

import json
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

SYLLABLES = ["zor", "vex", "kwel", "dra", "molm", "qui", "bre", "van", "tix", "ulm", "pra", "nok"]
NAMES = [f"{a}{b}{c}o".capitalize() for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
WATCHED, LATE, VICTIMS = NAMES[:100], NAMES[100], NAMES[101:]
TITLES = [
    "{} lijdt fors verlies en schrapt {} banen",
    "{} opent {} nieuwe winkels",
    "{} beats forecasts as sales rise {} percent",
    "{} recalls {} chargers over fire risk",
    "{} condamné à {} millions d'euros d'amende",
    "{} nomme {} directeurs régionaux",
]
GRAVE = "{} files for bankruptcy after fraud probe"
POISON = [b"{oops", b'{"title": 7}', b'{"title": ""}', b"\xff\xfe"]


@dataclass
class Workload:
    seed: int
    titles: dict = field(default_factory=dict)  # What each id's title must end up as.
    victims: dict = field(default_factory=dict)  # The one article that each of these companies alerts on.
    poison: int = 0

    def __post_init__(self):
        self._pick, self._sent, self._start = random.Random(self.seed), [], datetime.now(UTC)

    def messages(self, articles):
        """That many new articles, and the edits, repeats and poison among them, as (key, value) pairs."""
        pick, records = self._pick, []
        for _ in range(articles):
            records.append(self._article())
            chance = pick.random()
            if chance < 0.05:
                records.append(self._edit(pick.randrange(len(self._sent))))
            elif chance < 0.10:  # A re-crawl, which may be of a version that an edit has replaced.
                records.append(pick.choice(self._sent))
        for _ in range(5):
            records.insert(pick.randrange(len(records)), self._bad_news())
        # Some have no key, so that one article's versions reach different workers.
        messages = [
            (r["id"].encode() if pick.random() < 0.9 else None, json.dumps(r).encode()) for r in records
        ]
        for value in POISON:
            messages.insert(pick.randrange(len(messages)), (None, value))
            self.poison += 1
        return messages

    def _title(self):
        pick = self._pick
        chance = pick.random()
        name = (
            WATCHED[0]
            if chance < 0.08
            else pick.choice([*WATCHED[:20], LATE])
            if chance < 0.16
            else "Bedrijf"
        )
        return pick.choice(TITLES).format(name, pick.randrange(2, 900))

    def _article(self):
        pick, id = self._pick, f"a{len(self.titles)}"
        published = self._start - timedelta(days=29 * pick.random() ** 3, minutes=10)
        record = {"id": id, "title": self._title(), "source": f"outlet{pick.randrange(30)}"}
        record |= {
            "published_at": published.isoformat(),
            "fetched_at": (self._start - timedelta(minutes=9)).isoformat(),
        }
        self._sent.append(record)
        self.titles[id] = record["title"]
        return record

    def _edit(self, index):
        fetched = self._start - timedelta(minutes=8) + timedelta(milliseconds=len(self.titles))
        record = self._sent[index] | {"title": self._title(), "fetched_at": fetched.isoformat()}
        self.titles[record["id"]] = record["title"]
        return record

    def _bad_news(self):
        name, now = VICTIMS[len(self.victims)], datetime.now(UTC).isoformat()
        record = {"id": f"bad-{name}", "title": GRAVE.format(name), "published_at": now, "fetched_at": now}
        self.titles[record["id"]], self.victims[name.lower()] = record["title"], record["id"]
        return record
