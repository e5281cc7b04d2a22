"""The command that tries the alert rules on past news."""

from pathlib import Path
from typing import Annotated

import typer

from newsvane_services.cli.options import Home
from newsvane_services.cli.reading import BadRows, Dates, RowKind, Timezone, reading

app = typer.Typer()
_NOISIEST = 10


@app.command()
def backtest(
    file: Annotated[
        str | None, typer.Argument(help="Headlines with their times, or -. Without one, the stored history.")
    ] = None,
    home: Home = None,
    watchlist: Annotated[Path | None, typer.Option(help="The companies, in place of the home's.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Print every mention's decision.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Print each company's alerts a day.")] = False,
    days: Annotated[float, typer.Option(min=0, max=3660, help="How much stored history.")] = 30,
    dates: Dates = None,
    timezone: Timezone = "UTC",
) -> None:
    """Print the alerts that the rules would have sent."""
    import asyncio

    from newsvane.errors import NewsvaneError
    from newsvane.scorer import Scorer
    from newsvane.settings.load import load_settings
    from newsvane.tables import read_inputs
    from newsvane.watchlist import Watchlist
    from newsvane.watchlist.file import watchlist_path
    from newsvane_services.cli.output import print_records, tell
    from newsvane_services.decisions.explained import explained
    from newsvane_services.decisions.history import of_file, of_topics
    from newsvane_streams.alerter import backtest as trial

    if explain and summary:
        raise NewsvaneError("Choose --explain or --summary.")
    settings = load_settings(home)
    if file is not None and watchlist is None and not (watchlist := watchlist_path(settings)).exists():
        raise NewsvaneError("A backtest needs companies. Give --watchlist FILE, or run `newsvane init`.")
    companies = Watchlist.load(watchlist) if watchlist else None
    scorer = Scorer(companies, model or settings.model)
    bad_rows = BadRows(file or "-")
    if file is None:
        history = asyncio.run(of_topics(settings, scorer, companies, days))
    else:
        history = of_file(
            read_inputs(file, reading(RowKind.headlines, dates, timezone)), bad_rows.report, scorer
        )
    if history.untitled and not history.rows:
        raise NewsvaneError("No row has a title.")
    if history.untitled:
        tell(f"Rows with no title, left out: {history.untitled:,}.")
    if undated := history.rows - len(history.times):
        tell(f"Rows with no time: {undated:,}. Each takes that of the row before it, or else now.")
    policy = trial.policy_for(settings.alerts, history.companies, history.thresholds)
    for warning in policy.unmatched():
        tell(warning)

    decisions = trial.backtest(history.mentions, policy, None if summary else scorer.model)
    alerts = [alert for decision in decisions for alert in decision.alerts]
    span = history.days
    volumes = trial.volumes(decisions, span)
    if explain:
        print_records(map(explained, decisions), ["time", "company", "story", "decision", "reason", "title"])
    elif summary:
        print_records(volumes, trial.Volume.__struct_fields__)
    else:
        print_records(alerts, ["time", "company", "kind", "gravity", "risk", "score", "title"])
    tell(
        f"Mentions: {len(decisions):,}. Alerts: {len(alerts):,}. Days: {span:.1f}. "
        f"Alerts a day: {round(len(alerts) / span, 2):g}."
    )
    if alerts and not summary:
        noisiest = [f"{one.company} {one.alerts_a_day:g}" for one in volumes[:_NOISIEST] if one.alerts]
        tell(f"Most alerts a day: {', '.join(noisiest)}. --summary lists every company.")
    bad_rows.finish(history.rows, "tried")
