import gzip
import hashlib
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import XLMRobertaConfig, XLMRobertaModel

from newsvane.errors import NewsvaneError
from newsvane_training.headlines import data, examples, lessons, voting
from newsvane_training.headlines.measuring import Truth
from newsvane_training.headlines.patterns import drawn_from


def row(pattern, label):
    start = pattern.index("{}")
    entity = {"start": start, "end": start + 6, "label": label}
    harm = {"risk": "legal", "gravity": "grave"} if label == "negative" else {}
    return {"text": pattern.format("Zorvex"), "lang": "en", "label": label, "entities": [entity], **harm}


ROWS = [
    row("Court fines {} for fraud again", "negative"),
    row("Investors praise {} for record sales", "positive"),
]


def test_labels_of_real_headlines_are_joined_by_hash_and_homonyms_are_held_out(tmp_path, monkeypatch):
    (tmp_path / "unlabelled").mkdir()
    with gzip.open(tmp_path / "unlabelled/a.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in ("één", "two", "held"))
    (tmp_path / "homonyms.jsonl").write_text('{"text": "held"}\n')
    (tmp_path / "headlines").mkdir()
    (tmp_path / "headlines/ecosent.jsonl").write_text('{"text": "absent", "split": "dev"}\n')
    hashes = [hashlib.sha256(text.encode()).hexdigest()[:16] for text in ("één", "held", "absent")]
    (tmp_path / "real_nl.jsonl").write_text("".join(json.dumps({"sha256": h}) + "\n" for h in hashes))
    monkeypatch.setattr(data, "LABELS_FOLDER", tmp_path)
    assert [found["text"] for found in data.Data(tmp_path).added("real_*")] == ["één"]
    with pytest.raises(NewsvaneError, match="sentfin"):
        data.Data(tmp_path).labelled("train", "sentfin")


def test_real_and_invented_rows_are_listed_apart_each_after_its_own_sets(tmp_path, monkeypatch):
    (tmp_path / "headlines").mkdir()
    for name in (*data.COMPANY_SETS, "invented", "ecosent"):
        (tmp_path / f"headlines/{name}.jsonl").write_text(json.dumps({"text": name, "split": "train"}))
    (tmp_path / "homonyms.jsonl").touch()
    (tmp_path / "real_nl.jsonl").write_text(json.dumps({"sha256": data.short_hash("ecosent")}))
    (tmp_path / "invented_nl.jsonl").write_text('{"text": "made up"}')
    monkeypatch.setattr(data, "LABELS_FOLDER", tmp_path)
    sets = data.Data(tmp_path)
    assert [found["text"] for found in sets.real("*_nl.*")] == [*data.COMPANY_SETS, "ecosent"]
    assert [found["text"] for found in sets.invented("*_nl.*")] == ["invented", "made up"]


def test_the_kept_labels_hold_no_real_text_and_mark_whole_names():
    patterns = data.HEADLINE_LABELS + data.VARIATIONS
    for path in (path for pattern in patterns for path in data.LABELS_FOLDER.glob(pattern)):
        rows = data.read(path)
        Truth.of(rows)  # It refuses a class that does not exist.
        assert path.name.startswith(("real_", "invented_"))
        assert all(("text" in found) == path.name.startswith("invented") for found in rows)
        for found in (found for found in rows if "text" in found):
            assert all(found["text"][e["start"] : e["end"]][0].isalnum() for e in found["entities"])


def test_variations_keep_each_span_on_its_name():
    rng = random.Random(0)
    made = [examples.varied(examples.as_taught(ROWS[0]), ["Kwelder & Molm"], rng) for _ in range(40)]
    assert {r["text"][e["start"] : e["end"]] for r in made for e in r["entities"]} == {
        "Zorvex",
        "Kwelder & Molm",
    }
    assert any(" - " in r["text"] for r in made)


def test_recombined_headlines_are_new_and_mark_their_names():
    made = lessons.recombined(ROWS, [], 10, random.Random(0))
    assert {r["text"] for r in made} == {
        "Court fines Zorvex for record sales",
        "Investors praise Zorvex for fraud again",
    }
    assert {r["text"][e["start"] : e["end"]] for r in made for e in r["entities"]} == {"Zorvex"}


def test_names_are_known_companies_or_else_stand_where_one_could():
    names = lessons.Names(ROWS * 5, ["Kwelder Molm"])
    rows = [
        {"text": text, "lang": "en"}
        for text in ("Kwelder sues Zorvex", "Regulator fines Kwelder Molm for delays")
    ]
    marked = names.mark(rows)
    assert [[r["text"][e["start"] : e["end"]] for e in r["entities"]] for r in marked] == [
        ["Zorvex"],
        ["Kwelder Molm"],
    ]


def test_contests_give_each_company_its_own_label():
    rows = drawn_from("contests.txt", ["Zorvex", "Kwelder & Molm"], 3, random.Random(0))
    assert len(rows) > 100
    for found in rows:
        assert not set("@()|") & set(found["text"])
        one, other = found["entities"]
        assert one["label"] != other["label"] and "negative" in (one["label"], other["label"])
        assert {found["text"][e["start"] : e["end"]] for e in (one, other)} <= {"Zorvex", "Kwelder & Molm"}


def test_the_vote_follows_the_voter_who_is_right():
    sizes = {"tone": 3, "company": 3, "risk": 7, "gravity": 3}
    right = {
        head: np.eye(size)[[2, 2] if head in ("risk", "gravity") else [0, 2]] for head, size in sizes.items()
    }
    opinions = [{head: 5 * np.roll(logits, 1, 1) for head, logits in right.items()}, right]
    voters = [SimpleNamespace(opinion=lambda rows, held=held: held) for held in opinions]
    voted = voting.Jury(voters, ROWS).vote(ROWS)
    assert [np.argmax(r["entities"][0]["company"]) for r in voted] == [0, 2]


@torch.no_grad()
def test_the_teacher_in_8_bits_agrees_with_torch():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 64, "num_hidden_layers": 2}
    body = XLMRobertaModel(XLMRobertaConfig(vocab_size=50, initializer_range=0.1, **sizes)).eval()
    ids = torch.randint(3, 50, (3, 9))
    session = voting.quantised(body.encoder.layer, 32, 4)
    (states,) = session.run(None, {"states": body.embeddings(input_ids=ids).numpy()})
    np.testing.assert_allclose(states, body(ids).last_hidden_state, atol=0.08)
