"""`backtest` on a file and `notify --test`, which need neither Kafka nor Redis."""

import json
from datetime import timedelta

import pytest

from newsvane.errors import NewsvaneError
from newsvane_services.decisions.muting import parse_length
from tests.support import run_cli
from tests.support.receivers import MailReceiver, WebhookReceiver

BAD = "Zorvex files for bankruptcy after fraud probe and heavy losses"
NEWS = f"""title;source;published;fetched_at
Snow at last;courier.example;;
{BAD};gazette.example;2026-03-02 10:00;
{BAD};courier.example;2026-03-02 09:00;
Rain expected on Friday;courier.example;2026-03-04 09:00;
;courier.example;2026-03-02 09:00;
Kwelder files for bankruptcy after fraud probe;courier.example;2025-01-01 09:00;2026-03-02 11:00
Zorvex wins record order as profit soars;courier.example;2026-03-03 09:00;
"""


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_backtest_in_the_rows_own_time(tmp_path):
    (tmp_path / "news.csv").write_text(NEWS)
    (tmp_path / "watchlist.csv").write_text("name\nZorvex\nKwelder\n")

    def run(*options):
        return run_cli(tmp_path, "backtest", tmp_path / "news.csv", *options)

    told = lines(run("--watchlist", tmp_path / "watchlist.csv", "--explain"))
    assert [line["reason"] for line in told] == ["alerted", "same_story", "too_old", "not_negative"]
    assert [line["decision"] for line in told] == ["alert", "none", "none", "none"]
    assert told[0]["story"] == told[1]["story"] != told[3]["story"]

    done = run()
    (alert,) = lines(done)
    assert (alert["id"], alert["title"], alert["source"]) == (told[0]["alert"], BAD, "courier.example")
    assert alert["words"] and [BAD[start:end] for start, end in alert["spans"]] == alert["words"]
    assert "Rows with no title, left out: 1" in done.stderr and "Alerts a day: 0.5" in done.stderr

    (tmp_path / "newsvane.toml").write_text('[[alerts.rules]]\nname = "old"\ncompanies = "Kweldr"\n')
    done = run("--summary")
    assert [(line["company"], line["alerts_a_day"]) for line in lines(done)] == [
        ("Zorvex", 0.5),
        ("Kwelder", 0),
    ]
    assert "'kweldr', which is not on the watchlist" in done.stderr


def test_backtest_refuses_a_file_without_titles(tmp_path):
    (tmp_path / "watchlist.csv").write_text("name\nZorvex\n")
    done = run_cli(tmp_path, "backtest", "-", input='{"title": "", "source": "a"}\n', check=False)
    assert done.returncode == 1 and "No row has a title" in done.stderr


def test_notify_tests_each_destination_and_names_the_one_that_fails(tmp_path):
    with WebhookReceiver(answer=404) as hook, MailReceiver() as mail:
        env = {"NEWSVANE_ALERTS_URL": mail.url, "NEWSVANE_ALERTS_WEBHOOK": hook.url}
        done = run_cli(tmp_path, "notify", "--test", env=env, check=False)
    assert [(line["name"], line["error"]) for line in lines(done)] == [
        ("apprise", None),
        ("webhook", "It answered 404 Not Found"),
    ]
    assert done.returncode == 1 and "s3cret" not in done.stdout + done.stderr
    assert mail.messages[0]["subject"] == "Test from newsvane"


def test_a_mutes_length():
    assert {parse_length(text) for text in ("90m", "1.5h", "1,5 Hours", "90 min")} == {timedelta(minutes=90)}
    for text in ("", "3", "0h", "-1d", "1 month", "99w"):
        with pytest.raises(NewsvaneError, match="--for takes"):
            parse_length(text)
