"""`train` and `evaluate`, as a user runs them."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import newsvane_training
from newsvane.config.entries import Correction, key_of
from newsvane.records import Headline
from newsvane.scorer import Scorer, mentions_of
from tests.support import consume, produce, run_cli, start_role, with_values

REVIEWS = Path(newsvane_training.__file__).parent / "reviews" / "invented.tsv"


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def without_the_extra(*args):
    hidden = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'sklearn', 'matplotlib', 'scipy']))"
    )
    script = f"{hidden}; from newsvane_services.cli import main; main()"
    return subprocess.run([sys.executable, "-c", script, *map(str, args)], capture_output=True, text=True)


def test_train_names_the_extra_and_evaluate_needs_none(tmp_path):
    refused = without_the_extra("train", REVIEWS, "--out", tmp_path / "model")
    assert refused.returncode == 1
    assert "newsvane[train]" in refused.stderr
    assert "Traceback" not in refused.stderr
    (report,) = lines(without_the_extra("evaluate", REVIEWS, "--model", "bundled-reviews", "--classes", 2))
    assert set(report["languages"]) == {"nl", "en"}
    assert report["overall"]["rows"] == 82
    assert report["overall"]["accuracy"]["value"] > 0.75


def test_a_trained_folder_is_evaluated_scored_and_served(settings, tmp_path):
    pytest.importorskip("torch")
    out, text = tmp_path / "model", "Snelle levering en een prima service."
    (trained,) = lines(
        run_cli(settings, "train", REVIEWS, "--recipe", "cnn-lstm", "--epochs", 1, "--out", out, timeout=600)
    )
    assert "not empty" in run_cli(settings, "train", REVIEWS, "--out", out, check=False).stderr

    compare = ("--model", out, "--model", "bundled-reviews", "--plots", tmp_path)
    ours, bundled = lines(run_cli(settings, "evaluate", out / "held-out.jsonl", *compare))
    assert ours["overall"] == trained["overall"]
    assert bundled["gain"]["accuracy"]["low"] > 0
    assert len(ours["errors"]) == 10
    assert {path.name for path in tmp_path.glob("*.png")} == {"confusion.png", "calibration.png"}

    (scored,) = lines(run_cli(settings, "score", "--kind", "reviews", "--model", out, input=text))
    produce(settings, "reviews", [{"text": text}])
    with start_role(with_values(settings, review_model=out), "worker"):
        (served,) = consume(settings, "scored.reviews", 1)
    assert served["model"] == scored["model"] == trained["model"]
    assert served["probabilities"] == scored["probabilities"]


def test_rows_from_the_topics(settings):
    rated = {"rating_min": 1, "rating_max": 5}
    reviews = [
        {"id": "a", "text": "Good", "rating": 5, "fetched_at": "2024-01-01T00:00:00Z", **rated},
        {
            "id": "a",
            "text": "Good, until it broke",
            "rating": 2,
            "fetched_at": "2024-01-02T00:00:00Z",
            **rated,
        },
        {"text": "No stars"},
        b"not json",
    ]
    produce(settings, "reviews", reviews)
    (scored,) = Scorer().headlines([Headline(title="Fine for Norvik")], [[(9, 15)]])
    correction = Correction(id="x", mention=mentions_of(scored)[0], label="negative", at=datetime.now(UTC))
    produce(settings, "config", [correction], key_of)
    stricter = with_values(settings, train={"negative_below": 0.3})
    done = run_cli(stricter, "train", "--topic", "reviews", "--corrections", "--dry-run")
    review, corrected = lines(done)
    assert (review["text"], review["label"]) == ("Good, until it broke", "negative")
    assert corrected["entities"] == [
        {"start": 9, "end": 15, "label": "negative", "risk": None, "gravity": None}
    ]
    assert "has no rating" in done.stderr


def test_cross_validation_uses_the_files_folds(tmp_path):
    pytest.importorskip("sklearn")
    # The last fold has its labels swapped, so it scores nothing and the three others everything.
    rows = [
        f"{word} item{i},{'positive' if (word == 'grand') != (i >= 30) else 'negative'},{i // 10}"
        for i in range(40)
        for word in ("grand", "grim")
    ]
    (tmp_path / "rows.csv").write_text("\n".join(["text,label,fold", *rows]))
    found = lines(run_cli(tmp_path, "train", tmp_path / "rows.csv", "--recipe", "naive-bayes"))
    assert [(f["features"], f["folds"], f["accuracy"]) for f in found] == [
        ("counts", 4, 0.75),
        ("tf-idf", 4, 0.75),
    ]
