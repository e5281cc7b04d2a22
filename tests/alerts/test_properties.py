"""What holds for any run of mentions."""

from collections import Counter
from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane.alerts import Decision
from newsvane.records import Reader, encode
from newsvane.settings.alerts import AlertSettings
from newsvane_streams.alerter.decider import take
from newsvane_streams.alerter.memory import Memory
from newsvane_streams.alerter.policy import Policy
from tests.support.mentions import EVENTS, mention

CAP = 2
POLICY = Policy(AlertSettings(daily_cap=CAP, escalate_outlets=2, spike_stories=2, timezone="UTC"))
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@st.composite
def runs(draw):
    pick = draw(st.randoms(use_true_random=True))
    hours, found = 0, []
    for rev in range(draw(st.integers(1, 40))):
        hours += pick.choice([0, 0.1, 1, 3, 30, -2])
        fields = {
            "id": str(pick.randrange(30)),
            "source": pick.choice("abcdef"),
            "score": pick.choice([-0.9, -0.9, -0.9, -0.3, 0.5]),
            "gravity": pick.choice(["minor", "material", "material", "grave"]),
            "age": pick.choice([0, 0, 0, 5, 30]),
            "backfill": pick.random() < 0.1,
        }
        found.append(mention(pick.choice(EVENTS[:7]), hours, rev=rev, **fields))
    return found


def decide_all(mentions, memory):
    return [take(one, memory, POLICY) for one in mentions]


def alerts_of(decisions):
    return [alert for decision in decisions for alert in decision.alerts]


@quick
@given(runs())
def test_only_fresh_bad_news_alerts_under_ids_of_its_own_and_within_the_cap(mentions):
    decisions = decide_all(mentions, Memory())
    for one in (decision.mention for decision in decisions if decision.alerts):
        assert one.company.label == "negative" and not one.backfill
        assert one.fetched_at - one.published_at <= timedelta(hours=24)
    alerts = alerts_of(decisions)
    assert len({alert.id for alert in alerts}) == len(alerts)
    assert max(Counter(a.story for a in alerts if a.kind == "story").values(), default=0) <= 1
    told = Counter((a.time.date(), a.gravity) for a in alerts if a.kind in ("story", "escalation"))
    assert max(told.values(), default=0) <= CAP
    assert max(Counter(a.time.date() for a in alerts if a.kind == "summary").values(), default=0) <= 1


@quick
@given(runs())
def test_a_story_that_qualifies_is_never_lost(mentions):
    decisions = decide_all(mentions, Memory())
    heard = {d.story for d in decisions if d.reason in ("alerted", "capped")}
    for decision in decisions:
        one = decision.mention
        fresh = not one.backfill and one.fetched_at - one.published_at < timedelta(hours=24)
        if fresh and one.company.score < -0.5 and one.company.gravity != "minor":
            assert decision.story in heard or decision.reason == "repeat"


@quick
@given(runs(), st.data())
def test_a_crash_anywhere_changes_no_alert(mentions, data):
    """The decisions up to `written` were stored, and the mentions come again from `committed`."""
    written = data.draw(st.integers(0, len(mentions)))
    committed = data.draw(st.integers(0, written))
    calm, restored = decide_all(mentions, Memory()), Memory()
    for decision in calm[:written]:
        restored.record(Reader(Decision)(encode(decision)), POLICY)
    again = decide_all(mentions[committed:], restored)
    assert alerts_of(again) == alerts_of(calm[committed:])
    assert [decision.story for decision in again] == [decision.story for decision in calm[committed:]]
    assert again[written - committed :] == calm[written:]
