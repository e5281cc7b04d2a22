"""Real Kafka and Redis for the whole run, and settings that keep each test apart on them."""

import os
from contextlib import ExitStack

import pytest

from newsvane.kafka.topics import ensure_topics
from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.redis import LocalRedis
from tests.support.commands import stop_roles
from tests.support.servers import Servers, make_settings, remove_data


def pytest_configure():
    # The developer's own settings must never point a test at their data.
    for name in list(os.environ):
        if name.startswith("NEWSVANE_") and not name.startswith("NEWSVANE_TEST_"):
            del os.environ[name]


@pytest.fixture(autouse=True, scope="session")
def _default_home(tmp_path_factory):
    # Not NEWSVANE_HOME, which would override the home that a test gives to Settings.
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("default-home"))


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Started once, unless NEWSVANE_TEST_KAFKA and NEWSVANE_TEST_REDIS name running ones."""
    kafka, redis = os.environ.get("NEWSVANE_TEST_KAFKA"), os.environ.get("NEWSVANE_TEST_REDIS")
    with ExitStack() as stack:
        yield Servers(
            kafka or stack.enter_context(LocalKafka(tmp_path_factory.mktemp("kafka"))).address,
            redis or stack.enter_context(LocalRedis(tmp_path_factory.mktemp("redis"))).url,
        )


@pytest.fixture
def settings(servers, tmp_path):
    """A home, topics and a Redis namespace of the test's own. Roles started with them end with the test."""
    settings = make_settings(servers, tmp_path / "home")
    ensure_topics(settings)
    yield settings
    stop_roles(settings)
    remove_data(settings)
