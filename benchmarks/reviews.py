"""The review model against TF-IDF with a linear SVM, and the classic recipes, on the public review sets.

    python -m benchmarks.reviews DATA [--model DIR] [--classic DIR] [--folds] [--teacher]

DATA holds reviews/*.jsonl.gz. The output is the tables of docs/review-model.md.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from newsvane.model import LABELS, Model
from newsvane_training.classic import linear
from newsvane_training.evaluation import measures
from newsvane_training.evaluation.report import answers
from newsvane_training.labelled.choosing import in_classes
from newsvane_training.labelled.split import Split, balanced, folds
from newsvane_training.reviews.sets import invented, public_rows, public_sets

CLASSIC_EPOCHS = {"bigru-classic": 2, "cnn-lstm": 2}


def numbers(labels):
    return np.array([LABELS.index(label) for label in labels])


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def svm(train, test):
    """The better of the SVM with and without English stop words, judged on the test rows, in its favour."""
    truth, texts = numbers(row.label for row in test), [row.text for row in test]
    tries = [numbers(linear.Baseline("svm", stop).predict("tf-idf", train, texts)) for stop in (True, False)]
    return max(tries, key=lambda given: (given == truth).sum())


def against_svm(model, sets):
    for name, (train, dev, test) in sets.items():
        truth = numbers(row.label for row in test)
        theirs, ours = svm(train + dev, test), answers(model, test)[0].argmax(1)
        cells = []
        for measure in ("accuracy", "macro_f1"):
            gain = measures.gain(getattr(measures, measure), truth, theirs, ours)
            old, new = (getattr(measures.figures(truth, given), measure).value for given in (theirs, ours))
            cells += [f"{old:.3f}", f"{new:.3f} ({gain.low:+.3f} to {gain.high:+.3f})"]
        yield f"`{name}`", f"{len(test):,}", *cells


def classic_models(folder, sets):
    """Each is trained, if it is not there yet, on the two-class training rows of all sets together."""
    from newsvane_training.training import Job, train

    rows, dev = ([row for parts in sets.values() for row in in_classes(parts[i], 2)] for i in (0, 1))
    for recipe, epochs in CLASSIC_EPOCHS.items():
        if not (folder / recipe / "model.json").exists():
            chosen = balanced(rows) if recipe == "bigru-classic" else rows
            train(
                Job(recipe, folder / recipe, epochs=epochs),
                Split(chosen, dev, []),
                partial(print, flush=True),
            )
        yield Model.load(folder / recipe)


def two_classes(models, sets):
    for name, parts in sets.items():
        train, test = in_classes(parts.train + parts.dev, 2), in_classes(parts.test, 2)
        given = [svm(train, test), *(answers(model, test, 2)[0].argmax(1) for model in models)]
        truth = numbers(row.label for row in test)
        yield f"`{name}`", f"{len(test):,}", *(f"{(each == truth).mean():.3f}" for each in given)


def written_check(model, with_teacher):
    from newsvane_training.reviews.teachers import star_teacher

    for lang in ("nl", "en"):
        rows = [row for row in invented("test") if row.lang == lang]
        truth = numbers(row.label for row in rows)
        tones = {"review model": answers(model, rows)[0]}
        tones |= {"nlptown BERT": star_teacher([row.text for row in rows])} if with_teacher else {}
        for name, tone in tones.items():
            signed = (np.where(tone[:, 2] > tone[:, 0], 2, 0) == truth)[truth != 1]
            right = tone.argmax(1) == truth
            yield f"{lang}, {name}", f"{right.sum()} of {len(right)}", f"{signed.sum()} of {len(signed)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="a model folder in place of the bundled one")
    parser.add_argument("--classic", type=Path, help="where the classic networks are, or are to be trained")
    parser.add_argument("--folds", action="store_true", help="cross-validate on polarity_v2")
    parser.add_argument("--teacher", action="store_true", help="also run nlptown's BERT on the written check")
    options = parser.parse_args()
    model, sets = Model.load(options.model, "reviews"), public_sets(options.data)
    print(model.name)
    headings = ["Set", "Rows", "SVM accuracy", "Review model (gain)", "SVM macro F1", "Review model (gain)"]
    table(headings, against_svm(model, sets))
    table(["Model-written check", "Three classes", "Two classes"], written_check(model, options.teacher))
    if options.classic:
        models = [model, *classic_models(options.classic, sets)]
        table(["Set", "Rows", "SVM", "Review model", *CLASSIC_EPOCHS], two_classes(models, sets))
    if options.folds:
        dealt = folds(public_rows(options.data, "polarity_v2"), 10)
        found = (each for recipe in ("svm", "naive-bayes") for each in linear.cross_validate(recipe, dealt))
        table(
            ["Recipe", "Features", "Accuracy"], ((f.recipe, f.features, f"{f.accuracy:.2%}") for f in found)
        )


if __name__ == "__main__":
    main()
