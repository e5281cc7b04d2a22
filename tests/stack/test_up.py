import json
import os
import signal
import socket
import subprocess

import httpx
import pytest
from redis import Redis

from newsvane.settings.load import load_settings
from newsvane.watchlist import Watchlist
from newsvane_services.demo import texts
from newsvane_services.stack.redis import LocalRedis
from newsvane_services.stack.status import read_status
from tests.support import consume, eventually, produce, run_cli, start_role, with_values
from tests.support.demo import Demo, wait_until_up


def processes():
    """The parent and command line of each live process."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in listing.splitlines())
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if "Z" not in state}


def children(up, word=""):
    return {pid for pid, (parent, args) in processes().items() if parent == up.pid and word in args}


def status(home):
    return json.loads(run_cli(home, "status", "--json").stdout)


def test_the_local_stack_survives_kills_and_keeps_its_data(tmp_path):
    home = tmp_path / "my hôme"
    with start_role(home, "up", "--only", "worker") as up:
        wait_until_up(up)
        before, settings = status(home), load_settings(home)
        assert before["watchlist"]["companies"] > 100
        assert (home / "up.json").stat().st_mode & 0o077 == 0
        refused = run_cli(home, "up", "--only", "worker", check=False)
        assert refused.returncode == 1 and f"already running in {home} (process {up.pid})" in refused.stderr

        (worker,) = children(up, "newsvane_services worker")
        os.kill(worker, signal.SIGKILL)
        eventually(lambda: children(up, "newsvane_services worker") - {worker})
        produce(settings, "headlines", [{"title": "Heineken schrapt duizenden banen"}])
        assert consume(settings, "scored.headlines", 1)[0]["companies"][0]["name"] == "Heineken"
        Redis.from_url(before["redis"]).set("kept", "yes")

        orphans = children(up)
        assert len(orphans) == 4  # Kafka, Redis, the worker and the reaper.
        up.kill()

    with start_role(home, "up", "--only", "kafka,redis") as up:
        wait_until_up(up)
        assert not orphans & processes().keys()
        after = status(home)
        assert (after["kafka"], after["redis"]) == (before["kafka"], before["redis"])
        assert consume(settings, "scored.headlines", 1)[0]["title"] == "Heineken schrapt duizenden banen"
        assert Redis.from_url(after["redis"]).get("kept") == b"yes"

        started = children(up)
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait(60) == 0
        assert not started & processes().keys()
        assert "Traceback" not in up.output
    assert "Nothing is running" in run_cli(home, "status", check=False).stderr


def test_the_demo_alerts_and_touches_nothing_of_the_users(settings):
    (settings.home / "watchlist.csv").write_text("name\nMy Own Company\n")
    with socket.create_server(("127.0.0.1", 0)) as mine:
        address = f"http://127.0.0.1:{mine.getsockname()[1]}"
        settings = with_values(settings, alerts={"webhook": address}, crawl={"sources": [{"url": address}]})
        with Demo(settings) as demo:

            def alerts():
                return httpx.get(f"{demo.url}/api/v1/alerts", trust_env=False).json()["items"]

            first = eventually(alerts)[-1]
            assert first["company"] in texts.COMPANIES
            eventually(lambda: first["company"] in demo.up.output)
            link = demo.add_headline("Korvexa opens an office in Ghent")
            eventually(lambda: link in [item["url"] for item in consume(demo.settings, "scored.headlines")])
            assert {item["lang"] for item in consume(demo.settings, "scored.reviews", 40)} == {
                "en",
                "nl",
                "fr",
            }

            found = status(settings.home)
            assert found["demo"] and found["url"] == demo.url
            assert [source["state"] for source in found["sources"]] == ["ok"] * 9
            assert {role["role"] for role in found["roles"]} >= {"crawl", "worker", "alerter", "notifier"}
        assert demo.up.process.returncode == 0 and "Traceback" not in demo.up.output
        assert demo.up.output.count(demo.url) == 1 and "Probes" not in demo.up.output
        mine.setblocking(False)
        with pytest.raises(BlockingIOError):
            mine.accept()
    assert consume(settings, "headlines") == consume(settings, "config") == []
    assert not Redis.from_url(found["redis"]).keys(f"{{{settings.redis.namespace}}}*")
    assert [
        company.name for company in Watchlist.load(settings.home / "watchlist.csv").companies.values()
    ] == ["My Own Company"]


def test_a_busy_port_is_named_before_anything_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = run_cli(tmp_path, "up", "--only", "serve", "--port", port, check=False)
    assert done.returncode == 1 and f"port {port}" in done.stderr and "--port" in done.stderr
    assert not (tmp_path / "kafka").exists()


def test_a_first_watchlist_that_is_broken_stops_up(settings):
    (settings.home / "watchlist.csv").write_text("name,ticker\nShell,SHEL\n,ASML\n")
    done = run_cli(settings, "up", "--only", "worker", check=False)
    assert done.returncode == 1 and "row 3" in done.stderr


def test_a_role_that_cannot_start_stops_up_with_its_reason(settings):
    settings = with_values(settings, model=settings.home / "no-such-model")
    done = run_cli(settings, "up", "--only", "worker", check=False)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.count("no-such-model") == 1 and done.stderr.endswith("worker could not start.\n")


def test_status_warns_of_a_redis_that_evicts(tmp_path):
    options = {"maxmemory": "100mb", "maxmemory-policy": "volatile-lru"}
    with LocalRedis(tmp_path / "redis", options=options) as redis:
        (tmp_path / "newsvane.toml").write_text(f'redis.url = "{redis.url}"')
        assert "volatile-lru" in read_status(tmp_path).warnings[0]
        Redis.from_url(redis.url).config_set("maxmemory-policy", "noeviction")
        assert read_status(tmp_path).warnings == []


def test_status_names_servers_that_are_down_and_hides_the_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        env = {"NEWSVANE_KAFKA_SERVERS": address, "NEWSVANE_REDIS_URL": f"redis://me:s3cret@{address}/0"}
        done = run_cli(tmp_path, "status", "--json", check=False, env=env)
    found = json.loads(done.stdout)
    assert done.returncode == 1 and found["lag"] is None and found["redis"] == f"redis://{address}/0"
    assert [problem.split()[0] for problem in found["problems"]] == ["Kafka", "Redis"]
    assert "s3cret" not in done.stdout + done.stderr


def test_status_counts_what_is_not_yet_scored(settings):
    produce(settings, "headlines", [{"title": "One"}, {"title": "Two"}])
    produce(settings, "reviews", [{"text": "Three"}])
    assert status(settings)["lag"] == 3
