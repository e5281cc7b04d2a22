"""The headlines and the watchlist that every contender gets."""

import random
import time
from collections import Counter
from datetime import UTC, datetime

from newsvane.config.entries import Company
from newsvane.identity import digest
from newsvane.records import Headline, encode
from newsvane.watchlist import company_id
from newsvane_training.headlines.data import COMPANY_SETS, LABELS_FOLDER, Data, entities, names_in, read

LANGUAGES = ("nl", "en", "fr")
_ENGLISH = [
    ("{} cuts jobs as losses widen", "negative"),
    ("{} names a new head of its retail arm", "neutral"),
    ("{} beats forecasts on strong demand", "positive"),
]


class Corpus:
    """Real headlines from a data folder or, without one, invented ones that vary in name and number."""

    def __init__(self, folder=None):
        self.real = folder is not None
        if self.real:
            data = Data(folder)
            self.train = data.labelled("train", *COMPANY_SETS, "invented", "sentfin", "ecosent")
            self.test = {name: data.labelled("test", name) for name in COMPANY_SETS}
            named = data.labelled("train", *COMPANY_SETS)
            self._rows = [row for row in data.unlabelled + named if 0 < len(row["text"].strip()) <= 2000]
        else:
            named = [row for path in sorted(LABELS_FOLDER.glob("invented_*.jsonl")) for row in read(path)]
            named += [row for old in named[::4] for row in _in_english(old)]
            self.train, self.test, self._rows = named, {}, named
        names = Counter(names_in(named))
        self._names = [name for name, _ in names.most_common()]

    def companies(self, count=500):
        """The most named companies. Past 500, invented ones, so that the mentions stay the same."""
        found = {company_id(name): name for name in self._names}
        chosen = list(found.items())[: min(count, 500)]
        chosen += [(f"extra-{n}", f"Zorvex{digest(str(n))[:6]}") for n in range(count - len(chosen))]
        return [Company(id=id, name=name) for id, name in chosen]

    def headlines(self, count, seed=0, days=29):
        """A third in each language, shuffled, and published at random times of the last `days`."""
        pick, now = random.Random(seed), time.time()
        shares = [[row for row in self._rows if row["lang"] == lang] for lang in LANGUAGES]
        shares = [pick.sample(rows, len(rows)) for rows in shares]
        rows = [shares[n % 3][n // 3 % len(shares[n % 3])] for n in range(count)]
        for number, row in enumerate(pick.sample(rows, count)):
            published = datetime.fromtimestamp(int(now - 60 - pick.random() * days * 86_400), UTC)
            url = f"https://news.example.org/{row['lang']}/{seed}/{number}"
            yield Headline(
                title=row["text"] if self.real else f"{row['text']} ({pick.randrange(10**4)})",
                id=digest(url),
                url=url,
                source=row.get("source", "wire"),
                lang=row["lang"],
                published_at=published,
                fetched_at=published,
            )

    def messages(self, count, seed=0, days=29):
        return [(headline.id.encode(), encode(headline)) for headline in self.headlines(count, seed, days)]


def _in_english(row):
    for entity in entities(row)[:1]:
        name = row["text"][entity["start"] : entity["end"]]
        for text, label in _ENGLISH:
            named = [{"start": 0, "end": len(name), "label": label}]
            yield {"text": text.format(name), "lang": "en", "label": label, "entities": named}
