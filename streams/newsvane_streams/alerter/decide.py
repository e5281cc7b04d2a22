"""Decides one mention. It reads no clock and changes nothing: `now` is when the article was fetched."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from newsvane.alerts import EVERYONE, GRAVITY_RANK, Action, Alert, AlertKind, Decision, Digests, Reason
from newsvane.identity import digest
from newsvane.records import Mention
from newsvane_streams.alerter.baseline import DAY
from newsvane_streams.alerter.memory import Day, History, Memory, Seen, Story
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

    def untold(self, rules: list[Terms]) -> list[Terms]:
        """Those with a destination that has not heard of the story."""
        return [terms for terms in rules if not all(map(self.story.told_to, terms.destinations))]

    def ends(
        self,
        action: Action,
        reason: Reason,
        rule: str = "default",
        alerts: tuple[Alert, ...] = (),
        digests: Digests | None = None,
    ) -> Decision:
        return Decision(
            mention=self.mention,
            story=self.story_id,
            outlets=self.outlets,
            decision=action,
            reason=reason,
            rule=rule,
            alerts=alerts,
            digests=digests or {},
        )

    def alerts(
        self,
        reason: Reason,
        kind: AlertKind,
        level: str,
        rules: list[Terms],
        digests: Digests,
        note: str | None = None,
    ) -> Decision:
        """Alerts the destinations of `rules`, and leaves the others their `digests`."""
        mention, company, rule = self.mention, self.mention.company, rules[0].rule.name
        named = _destinations(rules)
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
            destinations=() if EVERYONE in named else tuple(named),
        )
        return self.ends("alert", reason, rule, (alert,), _listed(digests, named, None))


def _destinations(rules: list[Terms]) -> list[str]:
    return sorted({name for terms in rules for name in terms.destinations})


def _listed(digests: Digests, names: Collection[str], reason: Reason | None) -> Digests:
    """Gives these destinations the reason in place of the one that they had. None leaves them out."""
    merged = ({} if EVERYONE in names else digests) | dict.fromkeys(names, reason)
    return merged if merged.get(EVERYONE) else {name: why for name, why in merged.items() if why}


def _again(case: _Case, seen: Seen) -> Decision | None:
    """A replay keeps its decision. Of an article's other versions, only a later title is news."""
    for ruling in seen.rulings:
        if ruling.rev == case.mention.rev:
            return case.ends(ruling.decision, ruling.reason, ruling.rule, ruling.alerts, ruling.digests)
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
        if age > _WORTH_A_DIGEST or not (missed := case.untold(met)):
            return case.ends("none", "too_old", rule)
        digests = _listed(_listed({}, _destinations(missed), "too_old"), case.story.told, None)
        return case.ends("digest", "too_old", missed[0].rule.name, digests=digests)
    unmet = case.untold([terms for terms in covering if terms not in met])
    digests = _too_mild(case, unmet)
    if decision := _qualified(case, met, digests) if met else _spike(case, unmet, digests):
        return decision
    if not unmet:
        return case.ends("none", "same_story", rule)
    reason: Reason = "under_threshold" if "under_threshold" in digests.values() else "minor"
    return case.ends("digest", reason, unmet[0].rule.name, digests=digests)


def _too_mild(case: _Case, unmet: list[Terms]) -> Digests:
    """A rule that the news does not meet asks for a digest, whatever the other rules do."""
    grave_enough = [terms for terms in unmet if case.gravity >= terms.gravity]
    digests = _listed({}, _destinations(unmet), "minor")
    digests = _listed(digests, _destinations(grave_enough), "under_threshold")
    return _listed(digests, case.story.told, None)


def _qualified(case: _Case, met: list[Terms], digests: Digests) -> Decision | None:
    """One alert serves every rule that has something to tell."""
    news = [(terms, found) for terms in met if (found := _level(case, terms))]
    if not news:
        return None
    rules, (level, _) = [terms for terms, _ in news], news[0][1]
    digests = _listed(digests, _destinations(rules), "capped")  # For those that no alert reaches.
    sent = case.today.alerts_as_grave_as(case.gravity)
    if free := [(terms, level) for terms, level in news if not 0 < terms.daily_cap <= sent]:
        rules, (level, note) = [terms for terms, _ in free], free[0][1]
        if note:
            return case.alerts("escalated", "escalation", level, rules, digests, note)
        return case.alerts("alerted", "story", level, rules, digests)
    if case.today.summarised:
        return case.ends("digest", "capped", rules[0].rule.name, digests=digests)
    note = f"Daily cap of {rules[0].daily_cap} reached. More goes to the digest today, unless it is graver."
    return case.alerts("capped", "summary", level, rules, digests, note)


def _level(case: _Case, terms: Terms) -> tuple[str, str | None] | None:
    """What is new to a rule's destinations: the alert's level, and a note if that is an escalation."""
    gravity = case.mention.company.gravity or "minor"
    heard = [case.story.told_to(name) for name in terms.destinations]
    if not all(heard):
        return gravity, None
    told = min(told for told in heard if told)
    if case.gravity > told.gravity:
        return gravity, f"This story is now {gravity}."
    more = case.policy.settings.escalate_outlets
    if more and case.outlets >= max(told.outlets + more, 3 * told.outlets):
        return f"{case.outlets} outlets", f"This story has reached {case.outlets} outlets."
    return None


def _spike(case: _Case, unmet: list[Terms], digests: Digests) -> Decision | None:
    """Counts stories and not headlines, since one widely told story is no spike."""
    settings, baseline, now = case.policy.settings, case.history.baseline, news_time(case.mention)
    rules = [terms for terms in unmet if terms.spike]
    if not rules or case.story.negative or abs(now - baseline.spiked_at) < DAY:
        return None
    count = baseline.last_day(now) + 1
    if count < settings.spike_stories or case.today.summarised:
        return None
    usual = baseline.usual(now)
    if usual is None or count < settings.spike_factor * usual:
        return None
    note = f"{count} negative stories in 24 hours, against {usual:.1f} on a usual day."
    return case.alerts("spike", "spike", "spike", rules, digests, note)
