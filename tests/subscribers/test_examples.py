"""The examples, run as their first lines say, against a real worker."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from newsvane.scorer import mentions_of
from newsvane_services.stack.process import free_port
from tests.support import consume, eventually, produce, start_role
from tests.support.commands import environment
from tests.support.scored import scored_headline

EXAMPLES = Path(__file__).parents[2] / "examples"
NEWS = scored_headline("a", title="Belvix falls", Belvix="negative")


def prints(expected, settings, folder, script, *args, **env):
    log = folder / "output"
    command = [sys.executable, EXAMPLES / script, *args]
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment(settings, env), cwd=folder, stdout=output)
    try:
        eventually(lambda: expected in log.read_text() or process.poll() is not None)
        return expected in log.read_text()
    finally:
        process.terminate()
        try:
            process.wait(2)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def test_subscribe(settings, tmp_path):
    produce(settings, "mentions", mentions_of(NEWS))
    assert prints("'Belvix falls'", settings, tmp_path, "subscribe.py", "Belvix")


def test_kafka_python(settings, tmp_path):
    produce(settings, "scored.headlines", [NEWS])
    place = settings.kafka.servers, settings.kafka.topic("scored.headlines")
    assert prints("Belvix negative 'Belvix falls'", settings, tmp_path, "with_kafka_python.py", *place)


def test_faust(settings, tmp_path):
    produce(settings, "mentions", mentions_of(NEWS), key=b"belvix")
    env = {"BROKER": f"kafka://{settings.kafka.servers}", "TOPIC": settings.kafka.topic("mentions")}
    assert prints("Belvix negative 'Belvix falls'", settings, tmp_path, "with_faust.py", "worker", **env)


def shell(script, *args):
    done = subprocess.run(["sh", EXAMPLES / script, *args], stdout=subprocess.PIPE, timeout=120)
    assert done.returncode == 0, done.stdout
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.skipif(not shutil.which("kcat"), reason="kcat is not installed")
def test_kcat(settings):
    start_role(settings, "worker")
    (scored,) = shell("with_kcat.sh", settings.kafka.servers, settings.kafka.prefix)
    assert (scored["title"], scored["label"]) == ("Belvix cuts 900 jobs after heavy losses", "negative")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(settings):
    port = free_port()
    server = start_role(settings, "serve", "--port", port)
    eventually(lambda: str(port) in server.output)
    scored, accepted, alerts = shell("with_curl.sh", f"http://127.0.0.1:{port}")
    assert scored["items"][0]["label"] == "negative"
    assert accepted["ids"] == [scored["items"][0]["id"]]
    assert consume(settings, "headlines", 1)[0]["title"] == scored["items"][0]["title"]
    assert alerts["items"] == []
