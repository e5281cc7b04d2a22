"""No news must not be mistaken for good news."""

from datetime import timedelta

import pytest

from newsvane.settings.alerts import AlertSettings
from newsvane.store.alerts import DeliveryHealth
from newsvane.store.health import SourceHealth
from newsvane.store.roles import LiveRole
from newsvane_services.notifier.heartbeat import pipeline_problem
from newsvane_streams.alerter.silence import silence_alert
from tests.support.mentions import START


def source(name="Courier", *, answered=0, news=0, **fields):
    """Last polled at START. It last `answered`, and last had `news`, so many hours before."""
    times = {
        "last_success": START - timedelta(hours=answered),
        "last_new_item": START - timedelta(hours=news),
    }
    return SourceHealth(url=f"http://{name}.example/", name=name, last_poll=START, **times, **fields)


@pytest.mark.parametrize(
    ("health", "note"),
    [
        (source(news=71), None),
        (source(news=73), "Courier: nothing new since 2026-02-27 08:00 UTC."),
        (source(news=500, sporadic=True), None),
        (source(answered=5, news=5, failures=50), None),
        (source(answered=60, news=60, failures=2), None),  # A laptop has woken.
        (
            source(answered=7, news=7, failures=9, error="404.", sporadic=True),
            "Courier: 9 polls failed (404).",
        ),
        (SourceHealth(url="http://new.example/", name="Unpolled"), None),
    ],
)
def test_when_a_source_is_silent(health, note):
    found = silence_alert([health], {}, AlertSettings())
    assert (found and found[0].note.removesuffix(" See `newsvane status`.")) == note
    assert silence_alert([health], {}, AlertSettings(failing_hours=0, silence_hours=0)) is None


def test_a_silence_is_told_once_and_a_later_one_again():
    sources = [source(news=200), source("Gazette", news=200)]
    alert, markers = silence_alert(sources, {}, AlertSettings())
    told = {marker.id: marker for marker in markers}
    assert alert.title == "2 sources have gone silent"
    assert silence_alert(sources[::-1], {}, AlertSettings())[0].id == alert.id
    assert silence_alert(sources, told, AlertSettings()) is None
    later, _ = silence_alert([source(news=80), sources[1]], told, AlertSettings())
    assert later.title == "The source Courier has gone silent" and later.id != alert.id


def roles(*names, ready=True):
    return [LiveRole(name, "", ready, {}, 0) for name in names]


WHOLE = {
    "roles": roles("crawl", "worker", "alerter"),
    "sources": [source(state="ok")],
    "deliveries": [],
    "lag": 0,
}
FAILING = DeliveryHealth(name="desk", kind="webhook", seen_at=START, failures=1)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({}, None),
        ({"roles": roles("worker", "alerter"), "sources": []}, None),
        ({"roles": roles("worker", "alerter")}, "no crawl process is ready"),
        ({"roles": roles("crawl", "alerter") + roles("worker", ready=False)}, "no worker process is ready"),
        ({"roles": roles("crawl", "worker")}, "no alerter process is ready"),
        ({"sources": [source(state="failing")]}, "no source answers"),
        ({"deliveries": [FAILING]}, "delivery to desk is failing"),
        ({"lag": 10**6}, "over 50,000 records are waiting"),
    ],
)
def test_the_heartbeat_needs_the_whole_pipeline(change, problem):
    assert pipeline_problem(**WHOLE | change) == problem
