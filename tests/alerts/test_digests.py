"""When a digest is due, and what it holds."""

from datetime import datetime

import pytest

from newsvane.alerts import Decision
from newsvane.settings.alerts import AlertSettings
from newsvane_services.notifier.digests import Collector, period_start
from newsvane_streams.alerter.backtest import backtest
from newsvane_streams.alerter.decider import take
from newsvane_streams.alerter.memory import Memory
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


DESK = {"name": "general", "destinations": "desk"}
BREACHES = {"name": "breaches", "risks": "cyber", "gravity": "minor", "destinations": "security"}
PLACES = ("desk", "security")


def routed(*rules):
    destinations = [{"name": name, "webhook": "http://127.0.0.1/"} for name in PLACES]
    return AlertSettings(rules=rules, destinations=destinations, timezone="UTC")


def reasons(settings, decisions):
    """Those of the items in the digests of desk and of security."""
    collectors = [Collector(settings, name, ()) for name in PLACES]
    for collector in collectors:
        collector.add(decisions)
    return [[item.reason for item in collector.items()] for collector in collectors]


def leak(hours=0, **fields):
    return mention(EVENTS[1], hours, **{"risk": "cyber", "source": str(hours), **fields})


@pytest.mark.parametrize(
    ("rules", "news", "desk", "security"),
    [
        ([DESK, BREACHES], [leak(score=-0.3)], ["under_threshold"], ["under_threshold"]),
        ([DESK, BREACHES], [leak(score=-0.3, gravity="minor")], ["minor"], ["under_threshold"]),
        ([DESK, BREACHES], [leak(score=-0.3, risk="legal")], ["under_threshold"], []),
        ([DESK, BREACHES], [leak(age=30)], ["too_old"], ["too_old"]),
        ([DESK, BREACHES], [leak(age=30, gravity="minor")], [], ["too_old"]),
        # An alert takes the story out of the digests of those whom it reaches, and no others.
        ([DESK, BREACHES], [leak(gravity="minor")], ["minor"], []),
        ([DESK, BREACHES], [leak(score=-0.3), leak(1)], [], []),
        ([{"name": "all"}, BREACHES], [leak(gravity="minor"), leak(1, score=-0.3)], ["under_threshold"], []),
        ([DESK | {"risks": "legal"}, BREACHES], [leak(), leak(1, risk="legal", age=30)], ["too_old"], []),
        (
            [DESK | {"risks": "legal"}, BREACHES],
            [leak(), leak(1, risk="legal", gravity="minor")],
            ["minor"],
            [],
        ),
        ([DESK | {"daily_cap": 1}, BREACHES], [mention(EVENTS[0]), leak(1)], ["capped"], []),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_each_destinations_digest_follows_its_own_rules(rules, news, desk, security, order):
    settings = routed(*rules[::order])
    assert reasons(settings, backtest(news, Policy(settings))) == [desk, security]


def test_a_story_capped_for_one_destination_still_alerts_another():
    news = [mention(EVENTS[0]), mention(EVENTS[2]), leak(1, risk="legal"), leak(2)]
    *_, capped, last = backtest(news, Policy(routed(DESK | {"daily_cap": 1}, BREACHES)))
    assert (capped.decision, capped.reason) == ("digest", "capped")
    assert [alert.destinations for alert in last.alerts] == [("security",)]


def test_a_replay_goes_to_the_same_digests():
    settings, memory = routed(DESK, BREACHES), Memory()
    _, again = (take(leak(gravity="minor"), memory, Policy(settings)) for _ in range(2))
    assert reasons(settings, [again]) == [["minor"], []]


def test_a_decision_that_names_no_digests_follows_its_rule():
    stored = Decision(mention=leak(), story="leak", decision="digest", reason="minor", rule="general")
    assert reasons(routed(DESK, BREACHES), [stored]) == [["minor"], []]
