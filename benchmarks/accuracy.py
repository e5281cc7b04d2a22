"""The model card's figures: `python -m benchmarks.accuracy DATA [--model DIR] [--split dev]`."""

import argparse
import json
import random
import subprocess
import time
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from newsvane.model import LABELS, LANGUAGES, Model
from newsvane_training.headlines.data import COMPANY_SETS, LABELS_FOLDER, Data, read
from newsvane_training.headlines.measuring import MEASURED_SETS, figures, texts_and_spans
from tests.support.commands import NEWSVANE

OTHER = LANGUAGES.index("other")
BATCH = 2048


def robustness(model, rows):
    """The share of companies whose label a change of the headline leaves as it was."""
    texts, spans = texts_and_spans(rows)
    labels = model.predict(texts, spans).company.argmax(1)

    def same(new_texts, new_spans=spans):
        return (model.predict(new_texts, new_spans).company.argmax(1) == labels).mean()

    def by_letter(change):
        return ["".join(change(letter)[0] for letter in text) for text in texts]

    name, renamed, moved = "Kwelder & Molm", [], []
    for row, start, end in spans:
        text, old = texts[row], texts[row][start:end]
        before = text[:start].replace(old, name)
        moved.append((len(renamed), len(before), len(before) + len(name)))
        renamed.append(before + name + text[end:].replace(old, name))
    return {
        "same label, another name": same(renamed, moved),
        "same label, capitals": same(by_letter(str.upper)),
        "same label, no accents": same(by_letter(lambda letter: unicodedata.normalize("NFD", letter))),
        "same label, ' - Reuters'": same([f"{text} - Reuters" for text in texts]),
    }


def languages(model, data, split):
    def called_other(rows):
        return (model.predict([row["text"] for row in rows]).language == OTHER).mean()

    return {
        **{
            f"called another language, {name}": called_other(data.labelled(split, name))
            for name in COMPANY_SETS
        },
        "called another language, other_languages": called_other(
            read(LABELS_FOLDER / "other_languages.jsonl")
        ),
    }


def through_the_command(model, folder):
    """Tones and companies' labels as `newsvane score` prints them. It prints no harm for good news."""

    def predict(texts, spans):
        rows = [{"text": text, "entities": []} for text in texts]
        for row, start, end in spans:
            rows[row]["entities"].append({"start": start, "end": end})
        command = [*NEWSVANE, "score", "-", *(["--model", folder] if folder else [])]
        printed = subprocess.check_output(command, input="\n".join(map(json.dumps, rows)), text=True)
        scored = [json.loads(line) for line in printed.split("\n") if line]

        def probabilities(records):
            return np.array([[r["probabilities"][label] for label in LABELS] for r in records]).reshape(-1, 3)

        companies = probabilities(company for record in scored for company in record["companies"])
        return replace(model.predict(texts, spans), tone=probabilities(scored), company=companies)

    return predict


def cpu(folder, data, count):
    """Distinct real headlines and an empty cache of words, with VADER timed batch by batch beside it."""
    texts = [row["text"] for row in random.Random(0).sample(data.unlabelled, count)]
    vader, spent = SentimentIntensityAnalyzer(), np.zeros(3)
    plain, masked = Model.load(folder), Model.load(folder)
    for at in range(0, count, BATCH):
        batch = texts[at : at + BATCH]
        spans = [(i, 0, min(5, len(text))) for i, text in enumerate(batch)]
        times = [time.process_time()]
        plain.predict(batch)
        times.append(time.process_time())
        masked.predict(batch, spans)
        times.append(time.process_time())
        for text in batch:
            vader.polarity_scores(text)
        spent += np.diff([*times, time.process_time()])
    start = time.process_time()
    for text in texts[:500]:
        masked.predict([text], [(0, 0, 1)])
    lone = (time.process_time() - start) / len(texts[:500])
    names = ("µs a headline, tone", "µs a headline, tone and a company", "µs a headline, VADER")
    return dict(zip(names, spent / count * 1e6, strict=True)) | {"ms for a lone headline": lone * 1e3}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--timed", type=int, default=100_000, help="headlines to time")
    arguments = parser.parse_args()
    model, data, split = Model.load(arguments.model), Data(arguments.data), arguments.split
    sets = (*MEASURED_SETS, "twitter_financial_news", *["financial_phrasebank"] * (split == "test"))
    results = (
        figures(
            through_the_command(model, arguments.model), {name: data.labelled(split, name) for name in sets}
        )
        | robustness(model, data.labelled(split, *COMPANY_SETS))
        | languages(model, data, split)
        | cpu(arguments.model, data, arguments.timed)
    )
    print(f"| {model.name} | {split} |\n|---|--:|")
    for name, value in results.items():
        print(f"| {name} | {value:.3f} |")


if __name__ == "__main__":
    main()
