"""When a digest is due, and what it holds."""

from datetime import datetime

import pytest

from newsvane.settings.alerts import AlertSettings
from newsvane_services.notifier.digests import Collector, period_start
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.policy import Policy
from tests.support.mentions import EVENTS, mention


@pytest.mark.parametrize(
    ("period", "zone", "now", "due"),
    [
        ("daily", "Europe/Amsterdam", "2026-03-02T07:00Z", "2026-03-02T07:00Z"),
        ("daily", "Europe/Amsterdam", "2026-03-02T06:59Z", "2026-03-01T07:00Z"),
        ("daily", "Europe/Amsterdam", "2026-03-29T06:30Z", "2026-03-29T06:00Z"),  # The clocks went forward.
        ("hourly", "Asia/Kolkata", "2026-03-02T07:10Z", "2026-03-02T06:30Z"),
        (
            "hourly",
            "Europe/Amsterdam",
            "2026-10-25T01:10Z",
            "2026-10-25T01:00Z",
        ),  # The hour that comes twice.
    ],
)
def test_a_digest_is_due_by_the_local_clock(period, zone, now, due):
    found = period_start(period, AlertSettings(timezone=zone), datetime.fromisoformat(now))
    assert found == datetime.fromisoformat(due)


def items(mentions, destination="terminal", delivered=(), **values):
    settings = AlertSettings(**values)
    collector = Collector(settings, destination, delivered)
    collector.add(backtest(mentions, Policy(settings)))
    return collector.items()


def test_a_digest_holds_each_untold_story_once_by_its_worst_headline():
    news = [
        mention(EVENTS[0], gravity="minor", score=-0.6),
        mention(EVENTS[0] + " again", 1, gravity="minor", source="b"),
        mention(EVENTS[0], 2, score=0, source="c"),
        mention(EVENTS[1], score=-0.3),
        mention(EVENTS[2], gravity="minor"),
        mention(EVENTS[2], 1, source="b"),
    ]
    first, second = items(news)
    assert (first.title, second.title, second.outlets) == (EVENTS[1], EVENTS[0] + " again", 3)
    assert items(news, delivered={first.id}) == [second]


def test_a_digest_follows_its_rules_destinations():
    news, rules = [mention(EVENTS[0], gravity="minor")], [{"name": "mine", "destinations": "webhook"}]
    assert [len(items(news, name, rules=rules)) for name in ("webhook", "terminal")] == [1, 0]
