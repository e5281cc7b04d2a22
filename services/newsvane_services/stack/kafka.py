"""Real Apache Kafka on loopback: one KRaft node, or a cluster of them."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from newsvane.errors import NewsvaneError
from newsvane_services.stack import install
from newsvane_services.stack.process import free_port
from newsvane_services.stack.server import HOST, Server

_CLUSTER_ID = "bmV3c3ZhbmUtbG9jYWwtMQ"
# The quick compiler and the simplest collector: a small broker starts sooner, and idles on fewer threads.
_JVM = ["-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
_JVM += ["-XX:+ExitOnOutOfMemoryError", "-Djava.awt.headless=true", "-Djava.net.preferIPv4Stack=true"]

_PROPERTIES = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "offsets.topic.num.partitions": "1",
    # A laptop that stays off for weeks must resume where it was: keep offsets as long as the topics.
    "offsets.retention.minutes": str(36 * 24 * 60),
    "num.network.threads": "2",
    "num.io.threads": "2",
    "background.threads": "2",
    "log.cleaner.dedupe.buffer.size": str(8 * 2**20),
    # Retention removes whole segments, and each segment's index is allocated in advance.
    "log.segment.bytes": str(128 * 2**20),
    "log.index.size.max.bytes": str(2**20),
    "metadata.max.idle.interval.ms": "0",
    # After a crash, a broker may register again only once its old session has expired.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "6000",
}

_LOGGING = """
appender.out.type = Console
appender.out.name = out
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d %p %m%n
rootLogger.level = WARN
rootLogger.appenderRef.out.ref = out
logger.start.name = kafka.server.KafkaRaftServer
logger.start.level = INFO
"""


class LocalKafka(Server):
    """`properties` override the broker's, and `voters` lists a cluster's controller ports by node id."""

    name = "Kafka"
    ready_line = b"Kafka Server started"

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        properties: Mapping[str, str] | None = None,
        *,
        node: int = 0,
        voters: Sequence[int] = (),
        format_options: Sequence[str] = (),
    ) -> None:
        super().__init__(folder, port or free_port())
        voters = voters or [free_port()]
        replicas = str(len(voters))
        self._format_options = format_options
        self.properties = _PROPERTIES | {
            "node.id": str(node),
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{HOST}:{voters[node]}",
            "controller.quorum.voters": ",".join(f"{n}@{HOST}:{voter}" for n, voter in enumerate(voters)),
            "log.dirs": str(self.folder / "data"),
            "default.replication.factor": replicas,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": "1",
            "min.insync.replicas": str(len(voters) // 2 + 1),
            **(properties or {}),
        }

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    def install(self) -> list[str | Path]:
        return [install.java(), *_JVM, "-cp", install.kafka_jars() / "*"]

    def prepare(self) -> list[str | Path]:
        file, logging = self.folder / "server.properties", self.folder / "log4j2.properties"
        file.write_text("".join(f"{key}={_escape(value)}\n" for key, value in self.properties.items()))
        logging.write_text(_LOGGING)
        java = [*self.install(), f"-Dlog4j2.configurationFile={logging.as_uri()}"]
        if not (self.folder / "data/meta.properties").exists():
            tool = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(file)]
            formatting = subprocess.run([*java, *tool, *self._format_options], capture_output=True, text=True)
            if formatting.returncode:
                raise NewsvaneError(f"Kafka could not set up {self.folder}: {formatting.stderr[:500]}")
        return [*java, "kafka.Kafka", file]


def _escape(value: str) -> str:
    """Java reads a properties file as Latin-1, with escapes for UTF-16 code units."""
    return "".join(
        c if " " <= c <= "~" and c != "\\" else "\\u" + c.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")
        for c in value
    )
