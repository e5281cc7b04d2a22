"""Commands that score the topics and keep Redis in step with them."""

from typing import Annotated

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()
dead = typer.Typer(help="Inputs that could not be scored.", no_args_is_help=True)
app.add_typer(dead, name="dead")


@app.command()
def worker(home: Home = None) -> None:
    """Score headlines and reviews as they arrive."""
    from newsvane.settings.load import load_settings
    from newsvane_streams.worker.role import run_worker

    run_worker(load_settings(home))


@app.command()
def rebuild(home: Home = None) -> None:
    """Restore Redis from Kafka. It is safe beside running roles, and alerts no one."""
    import asyncio

    from rich.console import Console

    from newsvane.settings.load import load_settings
    from newsvane.store.connection import open_store
    from newsvane_streams.alerter.view import alerts_view
    from newsvane_streams.repair import replay
    from newsvane_streams.worker.outputs import counts_view

    settings, console = load_settings(home), Console(stderr=True)

    async def run() -> None:
        async with open_store(settings) as store:
            for view in (counts_view(settings, store), alerts_view(settings, store)):
                total = 0
                with console.status(f"Restoring the {view.name}") as status:
                    async for records in replay(settings, store, view):
                        total += len(records)
                        status.update(f"Restoring the {view.name}: {total:,} records")
                console.print(f"Restored the {view.name} from {total:,} records.")

    asyncio.run(run())


@app.command()
def rescore(home: Home = None) -> None:
    """Score the stored history again with the workers' present model. It alerts no one."""
    import asyncio

    from rich.console import Console

    from newsvane.settings.load import load_settings
    from newsvane_streams.worker import upkeep

    settings, console = load_settings(home), Console(stderr=True)
    with console.status("The workers are scoring the history again; they go on if you stop waiting"):
        finished = asyncio.run(upkeep.rescore(settings))
    console.print(
        "The history is scored again." if finished else "No worker is running. The next to start will do it."
    )


@dead.command("replay")
def replay_dead(
    everything: Annotated[
        bool, typer.Option("--all", help="Include those from before the last replay.")
    ] = False,
    home: Home = None,
) -> None:
    """Send dead letters to their topics again."""
    import asyncio

    from newsvane.settings.load import load_settings
    from newsvane_streams.worker import upkeep

    sent, cut = asyncio.run(upkeep.replay_dead(load_settings(home), everything))
    typer.echo(
        f"Sent {sent:,} again." + (f" Left {cut:,} that were too large to keep whole." if cut else ""),
        err=True,
    )
