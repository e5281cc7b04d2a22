"""Every client against a real broker with TLS, SASL and ACLs, and a real Redis with TLS and a password."""

import asyncio
import json
import shlex
import time

import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from newsvane import subscribe
from newsvane.config.log import read_config
from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.kafka.topics import admin_client, ensure_topics
from newsvane.kafka.writer import open_writer
from newsvane.store.connection import open_store
from newsvane_services.demo.news import Item
from newsvane_services.stack import needs
from newsvane_services.stack.process import free_port
from newsvane_services.stack.redis import LocalRedis
from tests.support import (
    Servers,
    consume,
    eventually,
    make_settings,
    produce,
    run_cli,
    start_role,
    with_values,
)
from tests.support.commands import stop_roles
from tests.support.demo import wait_until_up
from tests.support.secured import KEY_PASSWORD, PASSWORD, SecuredKafka, write_certificates


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return write_certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def broker(tmp_path_factory, certificates):
    with SecuredKafka(tmp_path_factory.mktemp("secured"), certificates) as broker:
        yield broker


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory, certificates):
    port, server = free_port(), str(certificates / "server.pem")
    options = {"port": "0", "tls-port": str(port), "requirepass": PASSWORD, "tls-auth-clients": "no"}
    with LocalRedis(
        tmp_path_factory.mktemp("redis"), port, options | {"tls-cert-file": server, "tls-key-file": server}
    ):
        yield f"rediss://:{PASSWORD}@127.0.0.1:{port}/0?ssl_ca_certs={certificates / 'ca.pem'}"


@pytest.fixture
def owner(broker, redis_url, tmp_path):
    kafka = {"max_partitions": 1, "groups": {"worker": f"risk-{tmp_path.name}"}}
    kafka["topics"] = {"headlines": f"{tmp_path.name}.in", "scored.headlines": f"{tmp_path.name}.out"}
    settings = make_settings(Servers(broker.address, redis_url), tmp_path / "home", kafka=kafka)
    yield settings
    stop_roles(settings)


@pytest.fixture
def login(owner, broker, certificates):
    """The settings of the user `app`, by each way in."""
    ca, user = certificates / "ca.pem", {"username": "app", "password": PASSWORD}
    client = {"cert_file": certificates / "client.pem", "key_password": KEY_PASSWORD}
    ways = {
        "certificate": {"servers": broker.mutual, "ca_file": ca, **client},
        "PLAIN": {"servers": broker.sasl_tls, "ca_file": ca, "sasl_mechanism": "PLAIN", **user},
        "SCRAM-SHA-512": {
            "servers": broker.sasl_tls,
            "ca_file": ca,
            "sasl_mechanism": "SCRAM-SHA-512",
            **user,
        },
        "SCRAM-SHA-256": {"servers": broker.sasl_plain, "sasl_mechanism": "SCRAM-SHA-256", **user},
    }
    return lambda way="PLAIN", **kafka: with_values(owner, kafka=ways[way] | kafka)


def grant(owner, user, less=()):
    """Does what `newsvane topics` prints, but for the (name, operation) pairs in `less`."""
    topics, acls = {}, []
    for words in filter(
        None, (shlex.split(line, comments=True) for line in needs.describe(needs.needs_of(owner)))
    ):

        def values(option, words=words):
            return [words[at + 1] for at, word in enumerate(words) if word == f"--{option}"]

        if "--create" in words:
            configs = dict(config.split("=") for config in values("config"))
            topics[values("topic")[0]] = {"num_partitions": int(values("partitions")[0]), "configs": configs}
        acls += [
            ACL(
                "User:app",
                "*",
                ACLOperation[operation.replace("Configs", "_configs").upper()],
                ACLPermissionType.ALLOW,
                ResourcePattern(ResourceType[kind.upper()], name),
            )
            for kind in ("topic", "group")
            for name in values(kind)
            for operation in values("operation")
            if (name, operation) not in less and (name, "*") not in less
        ]
    with admin_client(owner, "grant", timeout=60) as admin:
        admin.create_topics(topics)
        assert not admin.create_acls(acls)["failed"]
    eventually(lambda: problems(user).keys() == {name for name, _ in less})


def problems(settings):
    needs.check(settings, wanted := needs.needs_of(settings))
    return {need.name: " ".join(need.problems) for need in wanted if need.problems}


async def write(settings):
    async with open_writer(settings) as writer:
        await writer.send({settings.kafka.topic("headlines"): [(None, b'{"title": "From aiokafka"}')]})


def test_both_libraries_get_in_by_every_way(owner, login):
    grant(owner, login())
    for way in "certificate", "PLAIN", "SCRAM-SHA-512", "SCRAM-SHA-256":
        ensure_topics(user := login(way))
        asyncio.run(write(user))
        produce(user, "headlines", [{"title": "From kafka-python"}])
        assert asyncio.run(read_config(user)).offset == 0
    assert len(consume(user, "headlines", 8)) == 8


def test_the_printed_rights_are_enough_for_every_role(owner, login, newsroom, tmp_path):
    grant(owner, user := login("SCRAM-SHA-512"))
    (user.home / "watchlist.csv").write_text("name\nVelmora Bank\n")
    newsroom.publish(Item(int(time.time()), "ledger", "Found by the crawler"))
    user = with_values(user, crawl={"sources": [{"url": f"{newsroom.address}/feeds/ledger"}]})
    up = wait_until_up(start_role(user, "up", "--port", "0"))
    codecs = [None, "gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        title = f"Packed with {codec} " + "again and " * 20  # A batch that would not shrink is sent as it is.
        produce(user, "headlines", [{"title": title}], compression_type=codec)
    (file := tmp_path / "news.txt").write_text("Velmora Bank fined 480 million euros for fraud\n")
    run_cli(user, "publish", file)

    def titles():
        return [record.title for record in subscribe(settings=user, follow=False)]

    eventually(lambda: "Found by the crawler" in titles())
    eventually(lambda: sum(title.startswith("Packed") for title in titles()) == len(codecs))
    eventually(lambda: "Velmora Bank fined" in up.output)
    status = eventually(lambda: (s := json.loads(run_cli(user, "status").stdout))["lag"] == 0 and s)
    assert status["redis"].startswith("rediss://127.0.0.1:")
    assert "s3cret" not in json.dumps(status) + up.output + (user.home / "up.json").read_text()
    assert "Starting it again" not in up.output
    assert not (user.home / "kafka").exists() and not (user.home / "redis").exists()
    with admin_client(owner, "list groups") as admin:
        assert admin.list_group_offsets(group := f"risk-{tmp_path.name}")[group]


@pytest.mark.parametrize(
    ("way", "change", "named"),
    [
        ("PLAIN", {"password": "s3cret-wrong"}, "kafka.password"),
        ("SCRAM-SHA-512", {"password": "s3cret-wrong"}, "kafka.password"),
        ("SCRAM-SHA-256", {"sasl_mechanism": "PLAIN"}, "kafka.sasl_mechanism"),
        ("PLAIN", {"ca_file": "other-ca.pem"}, "kafka.ca_file"),
        ("certificate", {"cert_file": "stranger.pem"}, "kafka.cert_file"),
        ("certificate", {"cert_file": None}, "kafka.cert_file"),
        ("certificate", {"key_password": "s3cret-wrong"}, "key_file"),
    ],
)
def test_wrong_credentials_are_named_and_are_no_outage(login, certificates, way, change, named):
    user = login(way, **{k: certificates / v if k.endswith("file") and v else v for k, v in change.items()})
    for client in ensure_topics, lambda s: asyncio.run(write(s)), lambda s: asyncio.run(read_config(s)):
        with pytest.raises(NewsvaneError, match=named) as refusal:
            client(user)
        assert not isinstance(refusal.value, UnavailableError)
        assert "s3cret" not in str(refusal.value)


def test_without_the_right_to_create_the_topics_are_named(login):
    user = login()
    with pytest.raises(
        NewsvaneError, match=rf"refused to create .*{user.kafka.topic('headlines')}.*newsvane topics"
    ):
        ensure_topics(user)
    done = run_cli(user, "topics", check=False)
    assert done.returncode == 1
    assert f"{user.kafka.group('worker')}: Read, Describe denied" in done.stderr
    assert json.loads(done.stdout.splitlines()[0])["name"] == user.kafka.topic("headlines")


def test_a_missing_acl_stops_each_client_by_name(owner, login, tmp_path):
    kafka = owner.kafka
    less = {
        (kafka.topic("headlines"), "Write"),
        (kafka.topic("headlines"), "Read"),
        (kafka.group("alerter"), "*"),
    }
    grant(owner, user := login(), less | {(kafka.topic("dead"), "Read")})
    assert problems(user)[kafka.topic("headlines")] == "Read, Write denied"
    (file := tmp_path / "news.txt").write_text("A headline\n")
    for command, name in [
        (["publish", file], kafka.topic("headlines")),
        (["worker"], kafka.topic("headlines")),
        (["alerter"], kafka.group("alerter")),
        (["tail", "dead"], kafka.topic("dead")),
    ]:
        done = run_cli(user, *command, check=False, timeout=90)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        assert "refused" in (last := done.stderr.splitlines()[-1]) and name in last


def test_topics_that_would_lose_records_are_reported(owner):
    name = owner.kafka.topic
    with admin_client(owner, "create topics", timeout=60) as admin:
        admin.create_topics(
            {
                name("scored.headlines"): {"configs": {"cleanup.policy": "compact", "retention.ms": "-1"}},
                name("mentions"): {"configs": {"retention.ms": "86400000"}},
                name("config"): {"num_partitions": 2},
                name("alerts"): {"configs": {"retention.ms": "-1"}},
            },
            wait_for_metadata=True,
        )
    found = problems(owner)
    assert "cleanup.policy=compact" in found[name("scored.headlines")]
    assert "retention of 1 days" in found[name("mentions")]
    assert "2 partitions" in found[name("config")] and "needs compact" in found[name("config")]
    assert found[name("dead")] == "missing"
    assert name("alerts") not in found
    assert "replication of 1, not 3" in problems(with_values(owner, kafka={"replication": 3}))[name("alerts")]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [(PASSWORD, "s3cret-wrong", "password"), ("ca.pem", "other-ca.pem", "certificate")],
)
def test_redis_refusals_are_named(owner, redis_url, old, new, named):
    async def connect():
        async with open_store(with_values(owner, redis={"url": redis_url.replace(old, new)})):
            pass

    with pytest.raises(NewsvaneError, match=named) as refusal:
        asyncio.run(connect())
    assert "s3cret" not in str(refusal.value)
