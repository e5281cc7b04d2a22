"""Finds Java, Kafka and a Redis server, and installs what is missing into the user's cache."""

import asyncio
import fcntl
import os
import re
import shutil
import ssl
import subprocess
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from newsvane.errors import NewsvaneError
from newsvane_services.stack.process import Child

KAFKA_VERSION = "4.3.2"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>newsvane</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId><version>2.25.3</version>
    </dependency>
  </dependencies>
</project>
"""
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_OPENJDK = "openjdk >=17,<26"


@cache
def java() -> Path:
    return _program(["java"], 17, _OPENJDK)


@cache
def redis_server() -> Path:
    return _program(["valkey-server", "redis-server"], 7, "valkey-server >=8")


@cache
def kafka_jars() -> Path:
    return install_once(f"kafka-{KAFKA_VERSION}", _fetch_kafka) / "jars"


def install_once(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder of that name. It counts only once `fill` has finished, in one process at a time."""
    folder = _cache() / name
    done = folder / ".complete"
    if done.exists():
        return folder
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        with (_cache() / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                fill(folder)
                done.touch()
    except OSError as error:
        raise NewsvaneError(f"Cannot install {name} into {_cache()}: {error}") from error
    return folder


def _cache() -> Path:
    return user_cache_path("newsvane")


def _program(names: list[str], major: int, package: str) -> Path:
    name = package.split()[0]
    # Once installed, ours is kept: Redis and Valkey cannot always read each other's files.
    if not (_cache() / name / ".complete").exists():
        for found in filter(None, map(shutil.which, names)):
            if _major_version(found) >= major:
                return Path(found)
    return install_once(name, lambda prefix: from_conda_forge(prefix, package)) / "bin" / names[0]


def _major_version(program: str) -> int:
    answer = subprocess.run([program, "--version"], capture_output=True, text=True)
    version = re.search(r"\b(\d+)[. ]", answer.stdout)
    return int(version[1]) if version and answer.returncode == 0 else 0


def from_conda_forge(prefix: Path, *packages: str) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)

    with _progress(f"Installing {prefix.name} from conda-forge"):
        try:
            asyncio.run(install())
        except Exception as error:  # Rattler's errors share no base class.
            raise _failure(prefix.name, str(error)) from error


def _fetch_kafka(folder: Path) -> None:
    maven, environment = shutil.which("mvn"), dict(os.environ)
    if maven is None:
        prefix = install_once("maven", lambda prefix: from_conda_forge(prefix, "maven", _OPENJDK))
        maven, environment["JAVA_HOME"] = str(prefix / "bin/mvn"), str(prefix / "lib/jvm")
    elif java().is_relative_to(_cache()):
        environment["JAVA_HOME"] = str(java().parents[1] / "lib/jvm")
    (folder / "pom.xml").write_text(_POM)
    command = [maven, "--batch-mode", "--file", str(folder / "pom.xml"), _COPY_JARS, "-DincludeScope=runtime"]
    if Path(environment.get("JAVA_HOME", "")).is_relative_to(_cache()):
        command += _trust_as_the_system_does(folder / "authorities.p12")
    errors, files = [], 0
    with _progress(f"Fetching Apache Kafka {KAFKA_VERSION} with Maven") as progress:
        child = Child([*command, f"-DoutputDirectory={folder / 'jars'}"], subprocess.PIPE, environment)
        for line in child.process.stdout or ():
            if b"Downloaded from" in line:
                files += 1
                progress.update(progress.task_ids[0], detail=f"{files} files")
            elif b"[INFO]" not in line and b"[WARNING]" not in line:
                errors.append(line.decode(errors="replace").strip())
        child.finish(grace=10)
    if child.process.returncode:
        raise _failure("Kafka", " ".join(errors[:2]).replace("[ERROR] ", ""))


def _trust_as_the_system_does(store: Path) -> list[str]:
    """Java from conda-forge has its own list of authorities, which lacks that of a company's proxy."""
    from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12
    from cryptography.x509 import load_der_x509_certificate

    with warnings.catch_warnings(action="ignore"):  # Some old roots bend the standard.
        authorities = [
            pkcs12.PKCS12Certificate(load_der_x509_certificate(der), b"%d" % number)
            for number, der in enumerate(ssl.create_default_context().get_ca_certs(binary_form=True))
        ]
    if not authorities:
        return []
    store.write_bytes(pkcs12.serialize_java_truststore(authorities, NoEncryption()))
    return [f"-Djavax.net.ssl.trustStore={store}"]


def _progress(doing: str) -> Progress:
    console = Console(stderr=True)
    console.print(f"{doing}, once, into {_cache()}", markup=False, highlight=False, soft_wrap=True)
    progress = Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[detail]}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    progress.add_task(doing, total=None, detail="")
    return progress


def _failure(what: str, cause: str) -> NewsvaneError:
    return NewsvaneError(
        f"Could not install {what}: {cause}\nThe first start needs the internet. "
        "To use servers of your own, set NEWSVANE_KAFKA_SERVERS and NEWSVANE_REDIS_URL."
    )
