import json
import os
import pty
import subprocess

import pytest

from newsvane import NewsvaneError, Scorer
from tests.support import consume, run_cli
from tests.support.commands import NEWSVANE, environment


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_score_gives_each_row_its_line_and_names_the_bad_one(tmp_path):
    (tmp_path / "watchlist.csv").write_text("name\nBelvix\n")
    rows = [
        {"text": "  Belvix  failliet 😀 ", "published": "2024-03-02", "split": "test"},
        {"title": None},
        {"title": "Dorna buys Belvix", "entities": [{"start": 11, "end": 17}, {"start": 0, "end": 5}]},
        {"title": "Belvix grows", "entities": []},
    ]
    done = run_cli(tmp_path, "score", input="\n".join(map(json.dumps, rows)), check=False)
    first, bad, given, none = records(done)
    assert (first["title"], first["published_at"]) == (rows[0]["text"], "2024-03-02T00:00:00Z")
    assert [(c["id"], c["start"], c["end"]) for c in first["companies"]] == [("belvix", 2, 8)]
    assert bad == {"row": 2, "error": "row 2 has no title or text."}
    assert [company["name"] for company in given["companies"]] == ["Belvix", "Dorna"]
    assert none["companies"] == []
    assert done.returncode == 1
    assert "row 2 has no title" in done.stderr
    assert "1 of 4 rows were not scored" in done.stderr


def test_the_scorer_takes_a_pandas_column():
    pandas = pytest.importorskip("pandas")
    column = pandas.Series(["Belvix falls", None, "Dorna grows"], index=[9, 5, 7])
    assert [record.title for record in Scorer().score(column.dropna())] == ["Belvix falls", "Dorna grows"]
    with pytest.raises(NewsvaneError, match="Text 1"):
        Scorer().score(column)


def test_score_answers_a_slow_pipe_line_by_line_and_ends_quietly_with_its_reader(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*NEWSVANE, "score", "-"], env=environment(tmp_path), bufsize=0, **pipes) as score:
        for title in ("Belvix grows", "Dorna, Belvix fall"):
            score.stdin.write(f"{title}\n".encode())
            assert json.loads(score.stdout.readline())["title"] == title
        score.stdout.close()
        score.stdin.write(b"One more\n")
        assert score.stderr.read() == b""


def test_a_terminal_gets_a_table_in_which_a_title_stays_text(tmp_path):
    screen, terminal = pty.openpty()
    title = b"[red]Belvix[/red] \x1b]0;x\x07falls\n"
    env = environment(tmp_path, {"COLUMNS": "120"})
    subprocess.run([*NEWSVANE, "score"], input=title, stdout=terminal, env=env, check=True)
    os.close(terminal)
    shown = os.read(screen, 9999).decode()
    os.close(screen)
    assert "label" in shown
    assert "[red]Belvix[/red]  ]0;x falls" in shown


def test_publish_keys_by_id_so_that_twice_is_once(settings, tmp_path):
    file = tmp_path / "news.csv"
    file.write_text("title,url,date\nOne,https://example.org/1,\nBad,,soon\nTwo,,2024-03-02\n")
    for options in ([], ["--backfill"]):
        done = run_cli(settings, "publish", file, *options, check=False)
        assert done.returncode == 1
        assert "row 3 has the published_at 'soon'" in done.stderr
    sent = [
        (each.key.decode(), json.loads(each.value)) for each in consume(settings, "headlines", 4, raw=True)
    ]
    assert all(key == value["id"] for key, value in sent)
    assert len(dict(sent)) == 2
    assert sum(value.get("backfill", False) for _, value in sent) == 2


def test_publish_sends_rated_rows_to_the_reviews(settings):
    run_cli(settings, "publish", "-", input="avis;rating;subject\nTrès bien;4,5;Belvix\n")
    (review,) = consume(settings, "reviews", 1)
    assert (review["text"], review["rating"], review["subject"]) == ("Très bien", 4.5, "Belvix")
