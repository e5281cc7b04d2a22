import json

import httpx

from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import free_port
from newsvane_services.stack.redis import LocalRedis
from tests.chaos.run import publish
from tests.support import Servers, consume, eventually, make_settings, start_role
from tests.support.recount import differences, stored


def test_a_worker_waits_for_its_servers_says_so_once_and_resumes(tmp_path):
    port = free_port()

    def probe(path):
        try:
            return httpx.get(f"http://127.0.0.1:{port}{path}").status_code
        except httpx.TransportError:
            return None

    def send(title):
        publish(settings, [(None, json.dumps({"title": title}).encode())])

    with LocalRedis(tmp_path / "redis") as redis:
        kafka = LocalKafka(tmp_path / "kafka")
        servers = Servers(kafka.address, redis.url)
        settings = make_settings(servers, tmp_path / "home", probe_port=port, log_format="json")
        with start_role(settings, "worker") as worker:
            eventually(lambda: "Waiting" in worker.output)
            assert (probe("/livez"), probe("/healthz")) == (200, 503)
            with kafka:
                eventually(lambda: probe("/healthz") == 200)
                for server in (redis, kafka):
                    server.kill()
                    if server is redis:
                        send("Zorvex wins")
                    eventually(lambda: probe("/healthz") == 503)
                    server.start()
                    eventually(lambda: probe("/healthz") == 200)
                send("Zorvex loses")
                eventually(
                    lambda: {"Zorvex loses"} < {r["title"] for r in consume(settings, "scored.headlines")}
                )
                eventually(
                    lambda: (
                        stored(settings) and not differences(settings, consume(settings, "scored.headlines"))
                    )
                )
            lines = [json.loads(line) for line in worker.output.splitlines()]
    waits = [line["message"] for line in lines if "Waiting" in line["message"]]
    assert [message.split()[0] for message in waits[:3]] == ["Kafka", "Redis", "Kafka"]
    assert not [line for line in lines if line["level"] == "error"]
