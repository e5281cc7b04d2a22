"""Timelines: each step is a mention and what must be decided about it. Nothing here reads a clock."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from newsvane.alerts import REASONS, Reason
from newsvane.config.entries import Company, Mute, Threshold
from newsvane.config.state import Config
from newsvane.settings.alerts import AlertSettings
from newsvane_streams.alerter.backtest import backtest, try_threshold, volumes
from newsvane_streams.alerter.decider import take
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy, threshold_for
from tests.support.mentions import EVENTS, START, mention

RECALL, LEAK, STRIKE, FINE, SLUMP, CHIEF, RIVER, HELMET, *_ = EVENTS
ACME = Company(id="acme", name="Acme", ticker="ACM", group="Suppliers")
DESTINATIONS = [{"name": name, "webhook": "http://127.0.0.1/"} for name in ("desk", "security")]


def policy(*entries, **settings):
    kinds = {}
    for entry in (ACME, *entries):
        kinds.setdefault(type(entry), {})[entry.id] = entry
    values = {"timezone": "UTC", "destinations": DESTINATIONS, **settings}
    return Policy(AlertSettings(**values), Config(entries=kinds))


def timeline(rules, *steps):
    memory = Memory()
    decisions = [take(event, memory, rules) for event, _ in steps]
    assert [f"{d.decision} {d.reason}" for d in decisions] == [expected for _, expected in steps]
    assert all(bool(d.alerts) == (d.decision == "alert") for d in decisions)
    return decisions


def mute(hours, story=None):
    return Mute(id="m", company="acme", story=story, since=START, until=START + timedelta(hours=hours))


def test_only_what_matters_interrupts():
    timeline(
        policy(),
        (mention(RECALL), "alert alerted"),
        (mention(LEAK, gravity="grave", score=-0.5), "alert alerted"),
        (mention(STRIKE, gravity="minor"), "digest minor"),
        (mention(FINE, score=-0.49), "digest under_threshold"),
        (mention(SLUMP, score=0), "none not_negative"),
        (mention(CHIEF, score=0.9), "none not_negative"),
        (mention(RIVER, foreign=True, lang="de"), "none foreign"),
    )


def test_an_alert_holds_what_the_reader_needs():
    first = mention(RECALL, gravity="minor")
    second = mention(RECALL, 1, age=0.5, risk="safety", source="b.example", url="https://b.example/1")
    (alert,) = timeline(policy(), (first, "digest minor"), (second, "alert alerted"))[1].alerts
    assert (alert.company, alert.title, alert.url, alert.source) == ("Acme", RECALL, second.url, "b.example")
    assert (alert.score, alert.risk, alert.gravity, alert.outlets) == (-0.9, "safety", "material", 2)
    assert (alert.time, alert.published_at) == (second.fetched_at, second.published_at)


def test_a_story_alerts_once_and_counts_its_outlets():
    decisions = timeline(
        policy(),
        (mention(RECALL), "alert alerted"),
        (mention("Kettle fires force recall at Acme", 1, source="b.example"), "none same_story"),
        (
            mention("Acme's kettle recall: what to do", 2, source="www.B.example", score=-0.3),
            "none same_story",
        ),
        (mention(LEAK, 2), "alert alerted"),
        (mention(RECALL, 24 * 30, source="c.example"), "alert alerted"),
    )
    assert [decision.outlets for decision in decisions] == [1, 2, 2, 1, 1]


def test_companies_have_their_own_stories():
    title = "Acme and Zenith fined over cartel"
    one, other = timeline(
        policy(), (mention(title), "alert alerted"), (mention(title, company="Zenith"), "alert alerted")
    )
    assert one.story != other.story and one.alerts[0].id != other.alerts[0].id


def test_graver_news_escalates_once():
    decisions = timeline(
        policy(),
        (mention(RECALL), "alert alerted"),
        (mention(RECALL, 1, source="b", gravity="grave", score=-0.3), "none same_story"),
        (mention(RECALL, 2, source="c", gravity="grave"), "alert escalated"),
        (mention(RECALL, 3, source="d"), "none same_story"),
        (mention(RECALL, 4, source="e", gravity="grave"), "none same_story"),
    )
    first, second = (alert for decision in decisions for alert in decision.alerts)
    assert (second.kind, second.story, second.note) == ("escalation", first.story, "This story is now grave.")
    assert second.id != first.id


@pytest.mark.parametrize(("more", "expected"), [(10, [1, 11, 33, 99]), (0, [1])])
def test_many_more_outlets_escalate_ever_more_slowly(more, expected):
    mentions = [mention(RECALL, n / 100, source=f"outlet{n}") for n in range(120)]
    decisions = backtest(mentions, policy(escalate_outlets=more, daily_cap=0))
    assert [alert.outlets for decision in decisions for alert in decision.alerts] == expected


def test_past_its_cap_a_company_folds_into_one_summary_unless_the_news_is_graver():
    decisions = timeline(
        policy(daily_cap=2),
        (mention(RECALL), "alert alerted"),
        (mention(LEAK, 1), "alert alerted"),
        (mention(STRIKE, 2), "alert capped"),
        (mention(FINE, 3), "digest capped"),
        (mention("Zenith sued by suppliers", 3, company="Zenith"), "alert alerted"),
        (mention(SLUMP, 4, gravity="grave"), "alert alerted"),
        (mention(FINE, 5, source="b", gravity="grave"), "alert escalated"),
        (mention(CHIEF, 6, gravity="grave"), "digest capped"),
        (mention(RIVER, 15), "alert alerted"),
    )
    assert decisions[2].alerts[0].kind == "summary"


def test_the_cap_follows_the_local_day():
    steps = [(mention(RECALL), "alert alerted"), (mention(LEAK, 7), "alert alerted")]
    timeline(policy(daily_cap=1, timezone="Asia/Tokyo"), *steps)


def test_old_news_never_alerts():
    timeline(
        policy(),
        (mention(RECALL, age=24), "alert alerted"),
        (mention(LEAK, age=24.1), "digest too_old"),
        (mention(STRIKE, age=30, gravity="minor"), "none too_old"),
        (mention(FINE, age=24 * 400, gravity="grave"), "none too_old"),
        (mention(LEAK, 1, source="b"), "alert alerted"),
    )


def test_history_never_alerts_and_hides_no_fresh_news():
    timeline(
        policy(),
        (mention(RECALL, backfill=True, gravity="grave"), "none backfill"),
        (mention(RECALL, 1, source="b"), "alert alerted"),
        (mention(LEAK, score=0), "none not_negative"),
        (mention(LEAK, rev=2, backfill=True), "none backfill"),
        (mention(STRIKE, backfill=True), "none backfill"),
        (mention(STRIKE, rev=2), "alert alerted"),
    )


def test_a_replay_keeps_its_decision_and_an_edit_is_decided_anew():
    decisions = timeline(
        policy(),
        (mention(RECALL, id="a"), "alert alerted"),
        (mention(RECALL, 1, id="a", rev=2), "none repeat"),
        (mention(RECALL, id="a"), "alert alerted"),
        (mention("Acme reviews its warehouses", id="b", rev=2, score=0), "none not_negative"),
        (mention("Acme shuts a warehouse", id="b", rev=1), "none repeat"),
        (mention("Acme shuts all warehouses", 1, id="b", rev=3), "alert alerted"),
        (mention("Acme shuts all its warehouses", 2, id="b", rev=4), "none same_story"),
    )
    assert decisions[2].alerts == decisions[0].alerts


def test_a_companys_mute_expires():
    timeline(
        policy(mute(2)),
        (mention(RECALL, gravity="grave"), "none muted"),
        (mention(LEAK, 1, gravity="minor"), "none muted"),
        (mention("Zenith sued by suppliers", 1, company="Zenith"), "alert alerted"),
        (mention(RECALL, 2, source="b"), "alert alerted"),
    )


def test_a_storys_mute_leaves_the_others():
    (first,) = timeline(policy(), (mention(RECALL), "alert alerted"))
    timeline(
        policy(mute(2, first.story)),
        (mention(RECALL), "none muted"),
        (mention(RECALL, 1, source="b", gravity="grave"), "none muted"),
        (mention(LEAK, 1), "alert alerted"),
    )


@pytest.mark.parametrize(
    ("rule", "passes", "fails", "outcome"),
    [
        ({"threshold": -0.8}, {"score": -0.8}, {"score": -0.7}, "digest under_threshold"),
        ({"gravity": "Grave"}, {"gravity": "grave"}, {}, "digest minor"),
        ({"gravity": "minor"}, {"gravity": "minor"}, {"score": -0.2}, "digest under_threshold"),
        ({"risks": ["Cyber", "jobs"]}, {"risk": "cyber"}, {}, "none no_rule"),
        ({"languages": "NL"}, {"lang": "nl"}, {}, "none no_rule"),
        ({"sources": "b.example"}, {"source": "news.B.example"}, {"source": "ab.example"}, "none no_rule"),
        ({"sources": "b.example"}, {"source": "B", "url": "https://www.b.example/1"}, {}, "none no_rule"),
        ({"sources": "www.b.example"}, {"source": "b.example"}, {}, "none no_rule"),
        ({"sources": "https://b.example/"}, {"source": "b.example"}, {}, "none no_rule"),
        ({"sources": "The Courier"}, {"source": "the courier"}, {}, "none no_rule"),
    ],
)
def test_each_condition_of_a_rule(rule, passes, fails, outcome):
    steps = (mention(RECALL, **passes), "alert alerted"), (mention(LEAK, **fails), outcome)
    assert timeline(policy(rules=[{"name": "mine", **rule}]), *steps)[0].alerts[0].rule == "mine"


@pytest.mark.parametrize("name", ["Acme", "acm"])
def test_the_most_specific_rules_hold(name):
    rules = [{"name": "all"}, {"name": "group", "groups": "suppliers"}, {"name": "own", "companies": name}]
    for count, expected in enumerate(["default", "all", "group", "own"]):
        assert timeline(policy(rules=rules[:count]), (mention(RECALL), "alert alerted"))[0].rule == expected
    other = mention("Zenith sued by suppliers", company="Zenith")
    assert timeline(policy(rules=rules[1:]), (other, "alert alerted"))[0].rule == "default"


@pytest.mark.parametrize("name", ["HEIA.AS", "HEIA", "hinkf", "HEIA.AS; HINKF"])
def test_a_rule_may_name_any_of_several_tickers(name):
    rules = policy(replace(ACME, ticker="HEIA.AS; HINKF"), rules=[{"name": "own", "companies": name}])
    assert timeline(rules, (mention(RECALL), "alert alerted"))[0].rule == "own"
    assert rules.unmatched() == []


def test_each_destination_hears_of_a_story_once():
    rules = [
        {"name": "general", "destinations": "desk"},
        {"name": "breaches", "risks": "cyber", "gravity": "minor", "destinations": "security"},
    ]
    decisions = timeline(
        policy(rules=rules, daily_cap=0),
        (mention(LEAK, risk="cyber", gravity="minor"), "alert alerted"),
        (mention(LEAK, 1, source="b"), "alert alerted"),
        (mention(LEAK, 2, source="c"), "none same_story"),
        (mention(STRIKE, 3, risk="cyber"), "alert alerted"),
    )
    sent = [alert.destinations for decision in decisions for alert in decision.alerts]
    assert sent == [("security",), ("desk",), ("desk", "security")]


def test_a_saved_threshold_overrides_the_rules():
    rules = policy(Threshold(id="acme", value=-0.95), rules=[{"name": "mine", "threshold": -0.2}])
    timeline(rules, (mention(RECALL), "digest under_threshold"))
    assert threshold_for(rules.settings, rules.config, ACME) == -0.95


def test_a_rule_that_names_nobody_is_pointed_out():
    (warning,) = policy(
        rules=[{"name": "mine", "companies": ["Acme", "Acne"], "groups": "Suppliers"}]
    ).unmatched()
    assert "'acne'" in warning


QUIET_WEEK = [(mention("Acme opens a shop", -24 * 7, score=0), "none not_negative")]


def grumbles(hours, outcome="digest minor", titles=EVENTS):
    return [(mention(title, hours, gravity="minor", source=str(hours)), outcome) for title in titles]


def test_a_spike_of_minor_news_alerts_once():
    spike = grumbles(0, "alert spike", EVENTS[5:6])
    decisions = timeline(policy(), *QUIET_WEEK, *grumbles(0)[:5], *spike, *grumbles(1)[6:])
    assert decisions[6].alerts[0].note == "6 negative stories in 24 hours, against 0.0 on a usual day."


def test_what_is_no_spike():
    timeline(policy(), *grumbles(0))  # Nothing is known yet of what is usual.
    timeline(policy(spike=False), *QUIET_WEEK, *grumbles(0))
    timeline(policy(), *QUIET_WEEK, *(step for hour in range(9) for step in grumbles(hour)[:1]))
    usual = [
        (replace(event, backfill=True), "none backfill")
        for day in (9, 16)
        for event, _ in grumbles(-24 * day)
    ]
    timeline(policy(spike_factor=20), *usual, *grumbles(0))


def test_a_trial_of_a_threshold_agrees_with_a_backtest():
    news = [
        mention(title, 5 * at + again, source=str(again), score=-0.3 - 0.05 * (at + again))
        for at, title in enumerate(EVENTS)
        for again in range(2)
    ]
    stored = list(backtest(news, policy()))
    tried = try_threshold(stored[::-1], policy().settings, ACME, -0.8)
    assert tried == list(backtest(news, policy(threshold=-0.8)))
    assert volumes(stored, 2)[0].alerts_a_day > volumes(tried, 2)[0].alerts_a_day == 1.5


def test_every_reason_is_explained():
    assert set(REASONS) == set(Reason.__args__)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"languages": "Dutch"}, "'nl', 'en' or 'fr'"),
        ({"risks": "fraud"}, "'legal'"),
        ({"threshold": 0.6}, "from -1 to 0"),
        ({"destinations": "dsek"}, "unknown destination 'dsek'"),
    ],
)
def test_a_rule_that_would_silently_match_nothing_is_refused(rule, message):
    with pytest.raises(ValueError, match=message):
        policy(rules=[{"name": "mine", **rule}])
