"""The whole recipe of the bundled headline model, on invented rows and with a tiny transformer."""

import gzip
import json
import shutil
from dataclasses import replace

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

from newsvane.model import Model
from newsvane_training.bigru import Shape
from newsvane_training.headlines import courses, data, lessons, recipe, student, vectors
from newsvane_training.headlines.measuring import MEASURED_SETS


def write_transformer(folder, rows):
    words = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted({w for r in rows for w in r["text"].split()})]
    pieces = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    pieces.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    special = {"pad_token": "<pad>", "mask_token": "<mask>"}
    PreTrainedTokenizerFast(tokenizer_object=pieces, **special).save_pretrained(folder)
    sizes = {"hidden_size": 192, "num_attention_heads": 4, "intermediate_size": 8, "num_hidden_layers": 5}
    RobertaModel(RobertaConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)


def write_data(folder, rows):
    """Every set has the same rows, of which a third are said to be in each language."""
    rows = [row | {"lang": ("nl", "fr", "en")[n % 3]} for n, row in enumerate(rows)]
    labelled = [row | {"split": "train" if n % 4 else "dev"} for n, row in enumerate(rows[::2])]
    for part in ("headlines", "unlabelled"):
        (folder / part).mkdir(parents=True)
    for number, name in enumerate((*MEASURED_SETS, "invented", "finentity", "twitter_financial_news")):
        lines = (json.dumps(row) + "\n" for row in labelled[number % 5 :: 5])
        (folder / f"headlines/{name}.jsonl").write_text("".join(lines))
    with gzip.open(folder / "unlabelled/news.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"text": row["text"], "lang": row["lang"]}) + "\n" for row in rows[1::2])
    (folder / "homonyms.jsonl").touch()


def test_the_recipe_makes_a_model_and_needs_no_teacher_to_make_it_again(tmp_path, monkeypatch):
    rows = data.read(data.LABELS_FOLDER / "headlines/invented_news_nl.jsonl.gz")[::11]
    write_data(tmp_path / "data", rows)
    write_transformer(base := tmp_path / "base", rows)
    monkeypatch.setattr(data, "LABELS_FOLDER", tmp_path / "none")
    monkeypatch.setattr(recipe, "COURSES", [replace(course, base=str(base)) for course in courses.COURSES])
    monkeypatch.setattr(recipe, "SHAPE", Shape(width=8, inputs=16, grams=256, dense=16))
    monkeypatch.setattr(recipe, "SCHEDULE", replace(recipe.SCHEDULE, epochs=1))
    monkeypatch.setattr(vectors, "ENCODER", str(base))
    monkeypatch.setattr(student, "PATTERNS", {"contests.txt": 1})
    monkeypatch.setattr(lessons, "_COUNTS", dict.fromkeys(("nl", "fr", "en"), (20, 20)))
    for count in ("_MARKETS", "_ECONOMY"):
        monkeypatch.setattr(lessons, count, 10)

    name = recipe.reproduce(tmp_path / "data", tmp_path / "model", tmp_path / "work")
    assert Model.load(tmp_path / "model").predict(["Zorvex verliest"], [(0, 0, 6)]).company.shape == (1, 3)
    shutil.rmtree(base)
    assert recipe.reproduce(tmp_path / "data", tmp_path / "again", tmp_path / "work") == name
