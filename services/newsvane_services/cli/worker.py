"""Commands that score the topics and keep Redis in step with them."""

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()


@app.command()
def worker(home: Home = None) -> None:
    """Score headlines and reviews as they arrive."""
    from newsvane.settings.load import load_settings
    from newsvane_streams.worker.role import run_worker

    run_worker(load_settings(home))
