"""Runs the containers' commands and environment as processes. Only addresses and mount points differ."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client import REGISTRY

import newsvane.metrics  # noqa: F401
from newsvane.kafka.topics import admin_client, ensure_topics, group_lag
from newsvane.settings.environment import as_environment
from newsvane_services.demo.news import Item
from newsvane_services.demo.newsroom import Newsroom
from newsvane_services.stack.install import from_conda_forge, install_once
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import free_port
from tests.support import eventually, produce, start_role, with_values
from tests.support.cluster import LocalCluster

DEPLOY = Path(__file__).parents[2] / "deploy"
TOKEN = "a-token-for-the-test"


def run_tool(package, program, *args, env=None):
    """Runs the program from PATH, or else from that conda-forge package."""
    found = (
        shutil.which(program)
        or install_once(package, lambda to: from_conda_forge(to, package)) / "bin" / program
    )
    return subprocess.check_output([found, *args], env=os.environ | (env or {}))


def run_containers(containers, settings, folder):
    """Each is (arguments, environment). They must raise an alert, and write only to the volume."""
    home = shutil.copytree(DEPLOY / "home", settings.home, dirs_exist_ok=True)
    files = sorted(home.rglob("*"))
    home.chmod(0o555)
    image = dict(re.findall(r"^ENV (NEWSVANE_\w+)=(\S+)", (DEPLOY / "Dockerfile").read_text(), re.M))
    assert image["NEWSVANE_CRAWL_STATE"].startswith("/var/lib/newsvane/")
    with Newsroom().serving() as newsroom, httpx.Client(trust_env=False, timeout=30) as http:
        crawl = {
            "sources": [{"url": f"{newsroom.address}/feeds/ledger"}],
            "min_interval": 1,
            "max_interval": 1,
        }
        started = []
        for arguments, environment in containers:
            port = str(free_port())
            here = {
                "NEWSVANE_KAFKA_SERVERS": settings.kafka.servers,
                "NEWSVANE_REDIS_URL": settings.redis.url.get_secret_value(),
                "NEWSVANE_CRAWL_STATE": str(folder / "crawl.sqlite"),
                **{f"NEWSVANE_{part}_HOST": "127.0.0.1" for part in ("PROBE", "WEB")},
                **{f"NEWSVANE_{part}_PORT": port for part in ("PROBE", "WEB")},
                **dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"], str(home)),
            }
            ours = as_environment(with_values(settings, crawl=crawl))
            role = start_role(settings, *arguments, env=image | environment | ours | here)
            started.append((arguments[0], role, f"http://127.0.0.1:{port}"))

        def get(url):
            try:
                return http.get(url, headers={"authorization": f"Bearer {TOKEN}"})
            except httpx.ConnectError:
                raise AssertionError(f"{url} is not open") from None

        for _, role, url in started:
            eventually(lambda role=role, url=url: not role.running or get(f"{url}/healthz").is_success, 180)
            assert (
                role.running and get(f"{url}/livez").is_success and "newsvane_" in get(f"{url}/metrics").text
            )
        newsroom.publish(Item(int(time.time()), "ledger", "Boeing fined 480 million dollars for fraud"))
        serve = next(url for name, _, url in started if name == "serve")
        assert eventually(lambda: get(f"{serve}/api/v1/alerts").json()["items"])[0]["company"] == "Boeing"
        assert http.get(f"{serve}/api/v1/alerts").status_code == 401
    for _, role, _ in started:
        role.process.terminate()
    for _, role, _ in started:
        assert role.process.wait(30) == 0
        assert all(json.loads(line) for line in role.output.splitlines() if " ALERT " not in line)
    assert sorted(home.rglob("*")) == files
    home.chmod(0o755)


def test_the_compose_roles_work_from_a_read_only_home(settings, tmp_path):
    text = re.sub(r"\$\{\w+:\?.*\}", TOKEN, (DEPLOY / "compose.yaml").read_text())
    services = yaml.safe_load(re.sub(r"\$\{\w+:-\}", '""', text))["services"]
    assert not {"ports", "container_name"} & services["worker"].keys()
    roles = [service for service in services.values() if service["image"].startswith("newsvane")]
    run_containers([(role["command"], role["environment"]) for role in roles], settings, tmp_path)


@pytest.mark.manifests
def test_compose_accepts_the_file_and_its_kafka_settings_work(settings, tmp_path):
    command = "docker-compose", "docker-compose", "-f", DEPLOY / "compose.yaml", "config"
    services = yaml.safe_load(run_tool(*command, env={"NEWSVANE_WEB_TOKEN": TOKEN}))["services"]
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", ())} == {"127.0.0.1"}
    ports = {old: free_port() for old in ("9092", "9093", "9094")}
    properties = {  # As the image reads its variables.
        name.removeprefix("KAFKA_").lower().replace("_", "."): re.sub(
            r"[\w.]*:(909\d)", lambda old: f"127.0.0.1:{ports[old[1]]}", value
        )
        for name, value in services["kafka"]["environment"].items()
    }
    broker = LocalKafka(tmp_path / "kafka")
    broker.properties = properties | {"log.dirs": str(broker.folder / "data")}
    with broker:
        inside, outside = (
            with_values(settings, kafka={"servers": f"127.0.0.1:{ports[port]}"}) for port in ("9092", "9094")
        )
        ensure_topics(inside)
        produce(outside, "headlines", [{"title": "From the host"}])
        with admin_client(inside, "report the lag") as admin:
            assert group_lag(admin, "a-group", [inside.kafka.topic("headlines")]) == 1


@pytest.mark.manifests
def test_the_kubernetes_roles_work_on_three_brokers(settings, tmp_path):
    objects = list(yaml.safe_load_all(run_tool("kustomize", "kustomize", "build", DEPLOY)))
    maps = {one["metadata"]["name"]: one["data"] for one in objects if one["kind"] == "ConfigMap"}
    containers = [
        (
            [argument.replace("$(SHARD)", "0") for argument in container["args"]],
            maps[container["envFrom"][0]["configMapRef"]["name"]] | {"NEWSVANE_WEB_TOKEN": TOKEN},
        )
        for one in objects
        if one["kind"] in ("Deployment", "StatefulSet")
        for container in one["spec"]["template"]["spec"]["containers"]
    ]
    assert len(containers) == 5
    with LocalCluster(tmp_path / "cluster") as cluster:
        run_containers(containers, with_values(settings, kafka={"servers": cluster.address}), tmp_path)


def test_the_alert_rules_use_metrics_that_exist():
    exported = {metric.name for metric in REGISTRY.collect()}
    used = re.findall(
        r"\b(newsvane_\w+?)(?:_total|_bucket)?\b", (DEPLOY / "prometheus/rules.yaml").read_text()
    )
    assert used and set(used) <= exported


@pytest.mark.manifests
def test_the_alert_rules_fire_when_they_should():
    for check, file in ("check config", "prometheus.yaml"), ("test rules", "rules.test.yaml"):
        assert b"SUCCESS" in run_tool("prometheus", "promtool", *check.split(), DEPLOY / "prometheus" / file)
