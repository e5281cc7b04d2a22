import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from cryptography.hazmat.primitives.serialization import pkcs12
from hypothesis import given
from hypothesis import strategies as st

from newsvane.errors import NewsvaneError
from newsvane.settings.load import ExactSettings
from newsvane.settings.servers import without_secrets
from newsvane.settings.web import WebSettings
from newsvane_services.demo import news, texts
from newsvane_services.demo.newsroom import Newsroom
from newsvane_services.stack import install, plan
from newsvane_services.stack.install import install_once
from newsvane_services.stack.redis import LocalRedis
from newsvane_services.stack.supervisor import next_pause
from tests.support import run_cli
from tests.support.secured import write_certificates


def test_an_interrupted_install_is_redone_and_concurrent_ones_run_once(tmp_path, monkeypatch):
    monkeypatch.setattr("newsvane_services.stack.install._cache", lambda: tmp_path)
    fills = []

    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        install_once("thing", interrupted)
    with ThreadPoolExecutor(8) as threads:
        (folder,) = set(threads.map(lambda _: install_once("thing", fills.append), range(8)))
    assert fills == [folder] and not (folder / "half").exists()


def test_a_server_that_cannot_start_says_why(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(NewsvaneError, match="already in use"):
        LocalRedis(tmp_path, busy.getsockname()[1]).start()


def test_only_brings_the_servers_that_the_settings_do_not_name(tmp_path):
    local = ExactSettings(home=tmp_path)
    own_kafka = ExactSettings(home=tmp_path, kafka={"servers": "127.0.0.1:1"})
    assert plan.choose(local, "redis") == ["redis"]
    assert plan.choose(local, "Serve, worker") == ["kafka", "redis", "worker", "serve"]
    assert plan.choose(own_kafka, None) == ["redis", *plan.ROLES]
    assert plan.role_commands(["worker", "serve"], 2) == [["worker"], ["worker"], ["serve"]]
    with pytest.raises(NewsvaneError, match="not 'wroker'"):
        plan.choose(local, "wroker")


def test_busy_default_ports_give_way(tmp_path):
    for choose in lambda: plan.home_port(tmp_path, 0), lambda: plan.web_port(WebSettings()):
        with socket.create_server(("127.0.0.1", port := choose())):
            assert choose() != port


def test_restarts_slow_down_until_a_process_stays_up():
    pauses = [0]
    for _ in range(8):
        pauses.append(next_pause(pauses[-1], ran_for=1))
    assert pauses[1:] == [0.5, 1, 2, 4, 8, 16, 30, 30]
    assert next_pause(30, ran_for=600) == 0.5


@given(st.text("xyz@:/?#&=%", min_size=1))
def test_no_password_is_shown(password):
    assert without_secrets(f"rediss://me:{password}@db:1/0?ssl_ca_certs=a") == "rediss://db:1/0"
    assert without_secrets(f"redis://db:1/0?password={password}") == "redis://db:1/0"


@given(st.integers(1_700_000_000, 2_000_000_000), st.lists(st.integers(0, 400), max_size=6))
def test_the_demo_news_does_not_depend_on_when_it_is_polled(began, polls):
    cuts = [began - 1, *sorted(began + poll for poll in polls), began + 400]
    pieces = [item for after, now in pairwise(cuts) for item in news.live(began, after, now)]
    assert sorted(pieces, key=str) == sorted(news.live(began, began - 1, began + 400), key=str)
    openings = {story[0].format(company) for story in texts.STORIES for company in texts.COMPANIES}
    assert [item.time - began for item in pieces if item.text in openings] == [0, 120, 240, 360]


def test_each_start_of_the_demo_breaks_a_story_that_it_has_not_told(tmp_path):
    openings = {story[0].format(company) for story in texts.STORIES for company in texts.COMPANIES}
    told = {item.text for item in news.history(int(time.time()))}
    for _ in range(3):
        with Newsroom(tally=tmp_path / "tally") as newsroom:
            newsroom.go_live()
            (new,) = {title for title in openings - told if title in newsroom.answer("/feeds/ledger")[1]}
            told.add(new)
    old = {item.text for now in range(1_800_000_000, 1_801_000_000, 500_000) for item in news.history(now)}
    assert not old & openings & {item.text for item in news.live(0, -1, 8000)}


def test_help_lists_every_command_and_imports_nothing_slow(tmp_path):
    done = run_cli(tmp_path, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert {"up", "score", "worker", "topics", "config"} <= set(re.findall(r"^  (\w+)  ", done.stdout, re.M))
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.M))
    assert "typer" in imported and not imported & {"rich", "numpy", "pydantic", "kafka", "asyncio"}


def test_our_java_trusts_what_the_system_trusts(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(write_certificates(tmp_path) / "ca.pem"))
    (option,) = install._trust_as_the_system_does(store := tmp_path / "store.p12")
    trusted = pkcs12.load_pkcs12(store.read_bytes(), None).additional_certs
    assert option.endswith(str(store)) and "CN=ca" in [
        one.certificate.subject.rfc4514_string() for one in trusted
    ]
