"""The one place that maps the settings to the options of kafka-python and aiokafka."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from newsvane.errors import NewsvaneError, UnavailableError
from newsvane.settings import Settings
from newsvane.settings.servers import KafkaSettings

# The two libraries have their own error classes, under the same names.
_DENIALS = ("Authorization", "Authentication", "UnsupportedSaslMechanism", "SSLCertVerification")


def client_options(settings: Settings) -> dict[str, Any]:
    """Options that the producers, consumers and admin clients of both libraries accept."""
    kafka = settings.kafka
    if not kafka.servers:
        raise NewsvaneError(
            "No Kafka is running for this home. Run `newsvane up`, or set NEWSVANE_KAFKA_SERVERS."
        )
    tls = kafka.tls or kafka.ca_file is not None or kafka.cert_file is not None
    options: dict[str, Any] = {
        "bootstrap_servers": [server.strip() for server in kafka.servers.split(",")],
        "client_id": "newsvane",
        "security_protocol": ("SASL_" if kafka.sasl_mechanism else "") + ("SSL" if tls else "PLAINTEXT"),
    }
    if tls:
        options["ssl_context"] = _tls_context(kafka)
    if kafka.sasl_mechanism:
        if not (kafka.username and kafka.password):
            raise NewsvaneError("kafka.sasl_mechanism needs kafka.username and kafka.password.")
        options["sasl_mechanism"] = kafka.sasl_mechanism
        options["sasl_plain_username"] = kafka.username
        options["sasl_plain_password"] = kafka.password.get_secret_value()
    return options


def _tls_context(kafka: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
        if kafka.cert_file:
            password = kafka.key_password.get_secret_value() if kafka.key_password else ""
            context.load_cert_chain(kafka.cert_file, kafka.key_file, password)
    except OSError as error:
        raise NewsvaneError(f"Cannot load kafka.ca_file, cert_file or key_file: {error}") from error
    return context


@contextmanager
def kafka_errors(settings: Settings, doing: str) -> Iterator[None]:
    """Turns a client's errors into a denial, which waiting cannot mend, or an outage, which it can."""
    try:
        yield
    except Exception as error:
        name = type(error).__name__
        where = f"Kafka at {settings.kafka.servers}"
        if any(denial in name for denial in _DENIALS):
            raise NewsvaneError(f"{where} refused to {doing}: {error}") from error
        if type(error).__module__.startswith(("kafka.", "aiokafka.")) or isinstance(error, TimeoutError):
            raise UnavailableError(f"{where} did not answer when asked to {doing} ({name}).") from error
        raise
