"""A broker as a company runs it: TLS, client certificates, SASL and ACLs."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import free_port

PASSWORD = "s3cret-horse"
KEY_PASSWORD = "s3cret-staple"
_JAAS = "org.apache.kafka.common.security"


def write_certificates(folder):
    """ca.pem and an unrelated other-ca.pem; server.pem, client.pem and stranger.pem, each with its key."""
    ca, other = _certificate("ca"), _certificate("other-ca")
    for name, (certificate, key), password in [
        ("ca", ca, None),
        ("other-ca", other, None),
        ("server", _certificate("server", ca), None),
        ("client", _certificate("app", ca), KEY_PASSWORD),
        ("stranger", _certificate("app", other), None),
    ]:
        lock = (
            serialization.BestAvailableEncryption(password.encode())
            if password
            else serialization.NoEncryption()
        )
        private = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
        public = certificate.public_bytes(serialization.Encoding.PEM)
        (folder / f"{name}.pem").write_bytes(public if name.endswith("ca") else private + public)
    return folder


def _certificate(name, issuer=None):
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    issuer_name, issuer_key = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    now = datetime.now(UTC)
    builder = (
        x509.CertificateBuilder(issuer_name, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
        .add_extension(x509.KeyUsage(True, *[False] * 4, issuer is None, *[False] * 3), critical=True)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), critical=False
        )
    )
    return builder.sign(issuer_key, hashes.SHA256()), key


class SecuredKafka(LocalKafka):
    """`address` is the owner's, who may do anything. The user `app` starts with no rights at all."""

    def __init__(self, folder, certificates):
        scram = [f"--add-scram=SCRAM-SHA-{bits}=[name=app,password={PASSWORD}]" for bits in (256, 512)]
        super().__init__(folder, format_options=scram)
        self.mutual, self.sasl_tls, self.sasl_plain = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self.properties["listeners"] += (
            f",SSL://{self.mutual},SASL_SSL://{self.sasl_tls},SASL_PLAINTEXT://{self.sasl_plain}"
        )
        scram_login = f"{_JAAS}.scram.ScramLoginModule required;"
        self.properties |= {
            "listener.security.protocol.map": (
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT"
            ),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(certificates / "server.pem"),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(certificates / "ca.pem"),
            "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                f'{_JAAS}.plain.PlainLoginModule required user_app="{PASSWORD}";'
            ),
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram_login,
            "listener.name.sasl_plaintext.sasl.enabled.mechanisms": "SCRAM-SHA-256",
            "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config": scram_login,
        }
