import re
from pathlib import Path

import pytest

from newsvane.errors import FormatError, NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.environment import as_environment, as_values
from newsvane.settings.load import known_keys, load_settings
from newsvane.watchlist import Watchlist
from tests.support import run_cli

DOCS = Path(__file__).parents[2] / "docs"


def load(home, text):
    (home / "newsvane.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(home)


def test_the_environment_wins_key_by_key(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSVANE_KAFKA_SERVERS", "b:2, c:3")
    kafka = load(tmp_path, '\ufeff[kafka]\r\nservers =\xa0["a:1"]\r\ntopics.scored.headlines = "out"').kafka
    assert (kafka.servers, kafka.topic("scored.headlines")) == ("b:2,c:3", "out")


def test_relative_paths_start_where_they_were_typed(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEWSVANE_WATCHLIST", "typed.csv")
    settings = load(home, 'model = "~/m"\n[kafka]\nca_file = "tls/ca.pem"')
    assert settings.watchlist == tmp_path / "typed.csv"
    assert (settings.model, settings.kafka.ca_file) == (Path.home() / "m", home / "tls/ca.pem")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[kafka]\nserver = "a:1"', "kafka.server: no such setting. Did you mean servers?"),
        ('[web]\nwatchlist = "a"', "web.watchlist: no such setting. It belongs above the first [table]."),
        ("port = 1", "port: no such setting. It belongs under [web]."),
        ('[web]\nport = "s3cret"', "web.port: must be a valid integer"),
        ('[kafka]\nservers = "http://s3cret@a"', "kafka.servers: must be HOST:PORT"),
        ('[kafka.topics]\nheadlines = "newsvane.scored.headlines"', "two topics have the same name"),
        ('[[crawl.sources]]\nurl = "http://a"\n[[crawl.sources]]\nname = "b"', "crawl.sources[2].url"),
        ('[kafka]\nservers = "a:99999"', "kafka.servers: must be HOST:PORT"),
        ('[kafka]\nusername = "me"\npassword = "s3cret"', "username needs a sasl_mechanism"),
        ('[kafka]\nkey_file = "key.pem"', "key_file needs a cert_file"),
        ("[kafka]\nreplication = 1\nmin_insync = 2", "min_insync is more than replication"),
        ('[kafka.groups]\nworkers = "mine"', "kafka.groups: takes worker, alerter and notifier.NAME"),
        ('[redis]\nurl = ":s3cret@a:6379"', "redis.url: must look like redis://"),
        ('redis = "redis://:s3cret@a"', "redis: must be a table"),
        ("[web]\ntoken = “s3cret”", "line 2"),
        ('home = "/elsewhere"', "--home"),
        ("# é".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(tmp_path, text, message):
    with pytest.raises(NewsvaneError, match=re.escape(message)) as error:
        load(tmp_path, text)
    assert str(tmp_path / "newsvane.toml") in str(error.value) and "s3cret" not in str(error.value)


def test_a_mistake_in_the_environment_names_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSVANE_WEB_PORT", "many")
    with pytest.raises(NewsvaneError, match=r"^NEWSVANE_WEB_PORT: web.port"):
        load_settings(tmp_path)


def test_a_list_that_is_not_json_names_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSVANE_CRAWL_SOURCES", "http://a")
    with pytest.raises(NewsvaneError, match=r"^NEWSVANE_CRAWL_SOURCES .* JSON"):
        load_settings(tmp_path)


def test_a_misspelt_variable_is_pointed_out(tmp_path, monkeypatch, caplog):
    for name in "NEWSVANE_WEBHOOK", "NEWSVANE_SLACK_URL":
        monkeypatch.setenv(name, "s3cret")
    load_settings(tmp_path)
    assert caplog.messages == ["NEWSVANE_WEBHOOK is no setting. Did you mean NEWSVANE_ALERTS_WEBHOOK?"]


def test_names_may_be_in_any_case(tmp_path):
    settings = load(tmp_path, 'log_format = "JSON"\n[kafka]\nsasl_mechanism = "scram-sha-512"')
    assert (settings.log_format, settings.kafka.sasl_mechanism) == ("json", "SCRAM-SHA-512")


def test_the_watchlist_is_found_and_never_guessed(tmp_path):
    assert load_settings(tmp_path / "absent").watchlist is None and not (tmp_path / "absent").exists()
    (tmp_path / "watchlist.xlsx").touch()
    assert load(tmp_path, 'watchlist = ""').watchlist == tmp_path / "watchlist.xlsx"
    (tmp_path / "watchlist.csv").touch()
    with pytest.raises(NewsvaneError, match="both"):
        load_settings(tmp_path)


def test_a_home_of_another_format_is_refused(tmp_path):
    (tmp_path / "format").write_text("2\n")
    with pytest.raises(FormatError, match=f"{tmp_path} has format version 2"):
        load_settings(tmp_path)


def test_init_writes_files_that_work_and_overwrites_nothing(tmp_path):
    run_cli(home := tmp_path / "new", "init", "--search")
    settings = load_settings(home)
    assert settings.crawl.search == ("bing",) and (home / "sources.opml").exists()
    assert (home / "newsvane.toml").stat().st_mode & 0o077 == 0
    found = Watchlist.load(settings.watchlist).find_all(["ABN en Akzo verliezen van l'Oréal"])
    assert [match.company.name for match in found] == ["ABN Amro", "AkzoNobel", "L'Oréal"]

    (home / "watchlist.csv").write_text("name\nMine\n")
    (home / "sources.opml").rename(home / "sources.csv")  # The starter list must not join the user's own.
    before = {file: file.read_bytes() for file in home.iterdir()}
    assert "Nothing was changed" in run_cli(home, "init", "--no-search").stderr
    assert {file: file.read_bytes() for file in home.iterdir()} == before


def test_every_example_in_the_starter_file_is_valid_and_can_be_handed_on(tmp_path, monkeypatch):
    run_cli(tmp_path, "init")
    text = (tmp_path / "newsvane.toml").read_text()
    settings = load(tmp_path, re.sub(r"^# (\w+ = |\[\[)", r"\1", text, flags=re.M))
    assert settings.web.token and settings.crawl.sources[0].lang == "nl"
    (tmp_path / "newsvane.toml").unlink()
    for name, value in as_environment(settings).items():
        monkeypatch.setenv(name, value)
    assert as_values(load_settings()) == as_values(settings)


def test_the_docs_list_every_setting():
    text = (DOCS / "settings.md").read_text()
    names = {key[-1] for key in known_keys(Settings)}
    assert not [name for name in names if not re.search(rf"[`\[.]{name}[`\]]", text)]
