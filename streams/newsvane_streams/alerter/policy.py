"""The rules and mutes that hold for each company."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime

from newsvane.alerts import EVERYONE, GRAVITY_RANK
from newsvane.config.entries import Company, Mute, Threshold
from newsvane.config.state import Config
from newsvane.identity import canonical_url
from newsvane.records import Mention
from newsvane.settings.alerts import AlertSettings, Rule
from newsvane.watchlist.names import listings, symbols

_DEFAULT = Rule(name="default")


@dataclass(frozen=True, slots=True)
class Terms:
    """A rule, with what it left unset filled in."""

    rule: Rule
    threshold: float
    gravity: int
    daily_cap: int
    spike: bool

    @property
    def destinations(self) -> tuple[str, ...]:
        return self.rule.destinations or (EVERYONE,)

    def covers(self, mention: Mention) -> bool:
        rule = self.rule
        if rule.risks and mention.company.risk not in rule.risks:
            return False
        if rule.languages and mention.lang.lower().partition("-")[0] not in rule.languages:
            return False
        names = (outlet_of(mention), _host(mention))
        return not rule.sources or any(
            name == source or name.endswith("." + source) for source in rule.sources for name in names
        )


def outlet_of(mention: Mention) -> str:
    return (mention.source or "").strip().lower().removeprefix("www.") or _host(mention)


def _host(mention: Mention) -> str:
    return (canonical_url(mention.url) or "").partition("/")[0].partition("?")[0]


class Policy:
    """The settings and the config topic at one moment."""

    def __init__(self, settings: AlertSettings, config: Config | None = None) -> None:
        self.settings = settings
        self.config = config or Config()
        self._terms: dict[str, tuple[Terms, ...]] = {}
        self._mutes: dict[tuple[str, str | None], list[datetime]] = defaultdict(list)
        for mute in self.config.of(Mute).values():
            self._mutes[mute.company, mute.story].append(mute.until)

    def terms(self, company_id: str, name: str) -> tuple[Terms, ...]:
        """The rules that name the company, else those of its group, else those for all, else the default."""
        if company_id not in self._terms:
            company = self.config.of(Company).get(company_id) or Company(id=company_id, name=name)
            rules = self.settings.rules
            chosen = (
                [rule for rule in rules if not names_of(company).isdisjoint(rule.companies)]
                or [rule for rule in rules if (company.group or "").lower() in rule.groups]
                or [rule for rule in rules if not (rule.companies or rule.groups)]
                or [_DEFAULT]
            )
            self._terms[company_id] = tuple(self._filled(rule, company_id) for rule in chosen)
        return self._terms[company_id]

    def muted(self, company_id: str, story: str, now: datetime) -> bool:
        ends = (*self._mutes.get((company_id, None), ()), *self._mutes.get((company_id, story), ()))
        return any(now < until for until in ends)

    def day(self, now: datetime) -> date:
        try:
            return now.astimezone(self.settings.timezone).date()
        except (OverflowError, ValueError):  # The first and the last day that Python knows.
            return now.date()

    def unmatched(self) -> list[str]:
        """A warning for each company or group that a rule names and the watchlist lacks."""
        companies = self.config.of(Company).values()
        names = {name for company in companies for name in names_of(company)}
        groups = {company.group.lower() for company in companies if company.group}
        return [
            f"The rule {rule.name!r} names the {what} {name!r}, which is not on the watchlist."
            for rule in self.settings.rules
            for what, named, known in (("company", rule.companies, names), ("group", rule.groups, groups))
            for name in named
            if name not in known
        ]

    def _filled(self, rule: Rule, company_id: str) -> Terms:
        settings = self.settings
        threshold = settings.threshold if rule.threshold is None else rule.threshold
        saved = self.config.of(Threshold).get(company_id)
        return Terms(
            rule,
            threshold=saved.value if saved else threshold,
            gravity=GRAVITY_RANK[rule.gravity or settings.gravity],
            daily_cap=settings.daily_cap if rule.daily_cap is None else rule.daily_cap,
            spike=settings.spike if rule.spike is None else rule.spike,
        )


def names_of(company: Company) -> set[str]:
    """What a user may call the company, in lower case."""
    tickers = (company.ticker, *listings(company.ticker), *symbols(company.ticker))
    return {name.lower() for name in (company.id, company.name, *tickers, *company.aliases) if name}


def threshold_for(settings: AlertSettings, config: Config, company: Company) -> float:
    """The mildest score at which the company alerts."""
    return max(terms.threshold for terms in Policy(settings, config).terms(company.id, company.name))
