"""Decides one mention. It reads no clock and changes nothing: `now` is when the article was fetched."""

from dataclasses import dataclass
from datetime import timedelta

from newsvane.alerts import GRAVITY_RANK, Action, Alert, AlertKind, Decision, Reason
from newsvane.identity import digest
from newsvane.records import Mention
from newsvane_streams.alerter.baseline import DAY
from newsvane_streams.alerter.memory import EVERYONE, Day, History, Memory, Seen, Story
from newsvane_streams.alerter.policy import Policy, Terms, outlet_of
from newsvane_streams.alerter.stories import news_time

# A long weekend. News of this age no longer alerts, but someone who was away still wants to hear of it.
_WORTH_A_DIGEST = timedelta(days=4)


def decide(mention: Mention, memory: Memory, policy: Policy, story_id: str | None = None) -> Decision:
    """`story_id` saves the grouping, where the story is known."""
    history = memory.companies.get(mention.company.id) or History()
    seen = memory.seen(mention)
    story_id = seen.story if seen else story_id or history.reports.story_of(mention)
    story_id = story_id or digest(mention.company.id, mention.id)
    story = history.stories.get(story_id) or Story()
    outlets = len(story.outlets) + (outlet_of(mention) not in story.outlets)
    case = _Case(mention, policy, history, story_id, story, outlets)
    if mention.backfill:
        return case.ends("none", "backfill")
    return (_again(case, seen) if seen and seen.rulings else None) or _anew(case)


@dataclass(slots=True)
class _Case:
    mention: Mention
    policy: Policy
    history: History
    story_id: str
    story: Story
    outlets: int

    @property
    def gravity(self) -> int:
        return GRAVITY_RANK[self.mention.company.gravity]

    @property
    def today(self) -> Day:
        return self.history.days.get(self.policy.day(self.mention.fetched_at)) or Day()

    def ends(
        self, action: Action, reason: Reason, rule: str = "default", alerts: tuple[Alert, ...] = ()
    ) -> Decision:
        return Decision(
            mention=self.mention,
            story=self.story_id,
            outlets=self.outlets,
            decision=action,
            reason=reason,
            rule=rule,
            alerts=alerts,
        )

    def alerts(
        self, reason: Reason, kind: AlertKind, level: str, rules: list[Terms], note: str | None = None
    ) -> Decision:
        mention, company, rule = self.mention, self.mention.company, rules[0].rule.name
        named = {name for terms in rules for name in terms.rule.destinations or (EVERYONE,)}
        alert = Alert(
            id=digest(self.story_id, rule, level),
            kind=kind,
            rule=rule,
            company=company.name,
            company_id=company.id,
            title=mention.title,
            url=mention.url,
            source=mention.source,
            lang=mention.lang,
            article=mention.id,
            time=mention.fetched_at,
            published_at=mention.published_at,
            score=company.score,
            risk=company.risk,
            gravity=company.gravity,
            story=self.story_id,
            outlets=self.outlets,
            note=note,
            destinations=() if EVERYONE in named else tuple(sorted(named)),
        )
        return self.ends("alert", reason, rule, (alert,))


def _again(case: _Case, seen: Seen) -> Decision | None:
    """A replay keeps its decision. Of an article's other versions, only a later title is news."""
    for ruling in seen.rulings:
        if ruling.rev == case.mention.rev:
            return case.ends(ruling.decision, ruling.reason, ruling.rule, ruling.alerts)
    latest = seen.rulings[-1]
    edited = case.mention.rev > latest.rev and hash(case.mention.title) != latest.title
    return None if edited else case.ends("none", "repeat")


def _anew(case: _Case) -> Decision:
    mention, company, policy = case.mention, case.mention.company, case.policy
    if mention.foreign:
        return case.ends("none", "foreign")
    if company.label != "negative":
        return case.ends("none", "not_negative")
    covering = [terms for terms in policy.terms(company.id, company.name) if terms.covers(mention)]
    if not covering:
        return case.ends("none", "no_rule")
    if policy.muted(company.id, case.story_id, mention.fetched_at):
        return case.ends("none", "muted", covering[0].rule.name)

    met = [terms for terms in covering if case.gravity >= terms.gravity and company.score <= terms.threshold]
    rule = (met or covering)[0].rule.name
    age = mention.fetched_at - mention.published_at
    if age > timedelta(hours=policy.settings.max_age_hours):
        missed = met and not case.story.told and age <= _WORTH_A_DIGEST
        return case.ends("digest" if missed else "none", "too_old", rule)
    if met:
        return _qualified(case, met)
    if case.story.told:
        return case.ends("none", "same_story", rule)
    minor = all(case.gravity < terms.gravity for terms in covering)
    return _spike(case, covering) or case.ends("digest", "minor" if minor else "under_threshold", rule)


def _qualified(case: _Case, met: list[Terms]) -> Decision:
    """One alert serves every rule that has something to tell."""
    news = [(terms, found) for terms in met if (found := _level(case, terms))]
    if not news:
        return case.ends("none", "same_story", met[0].rule.name)
    sent = case.today.alerts_as_grave_as(case.gravity)
    if free := [(terms, level) for terms, level in news if not 0 < terms.daily_cap <= sent]:
        rules, (level, note) = [terms for terms, _ in free], free[0][1]
        if note:
            return case.alerts("escalated", "escalation", level, rules, note)
        return case.alerts("alerted", "story", level, rules)
    rules, (level, _) = [terms for terms, _ in news], news[0][1]
    if case.today.summarised:
        return case.ends("digest", "capped", rules[0].rule.name)
    note = f"Daily cap of {rules[0].daily_cap} reached. More goes to the digest today, unless it is graver."
    return case.alerts("capped", "summary", level, rules, note)


def _level(case: _Case, terms: Terms) -> tuple[str, str | None] | None:
    """What is new to a rule's destinations: the alert's level, and a note if that is an escalation."""
    gravity = case.mention.company.gravity or "minor"
    heard = [case.story.told_to(name) for name in terms.rule.destinations or (EVERYONE,)]
    if not all(heard):
        return gravity, None
    told = min(told for told in heard if told)
    if case.gravity > told.gravity:
        return gravity, f"This story is now {gravity}."
    more = case.policy.settings.escalate_outlets
    if more and case.outlets >= max(told.outlets + more, 3 * told.outlets):
        return f"{case.outlets} outlets", f"This story has reached {case.outlets} outlets."
    return None


def _spike(case: _Case, covering: list[Terms]) -> Decision | None:
    """Counts stories and not headlines, since one widely told story is no spike."""
    settings, baseline, now = case.policy.settings, case.history.baseline, news_time(case.mention)
    rules = [terms for terms in covering if terms.spike]
    if not rules or case.story.negative or abs(now - baseline.spiked_at) < DAY:
        return None
    count = baseline.last_day(now) + 1
    if count < settings.spike_stories or case.today.summarised:
        return None
    usual = baseline.usual(now)
    if usual is None or count < settings.spike_factor * usual:
        return None
    note = f"{count} negative stories in 24 hours, against {usual:.1f} on a usual day."
    return case.alerts("spike", "spike", "spike", rules, note)
