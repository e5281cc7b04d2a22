"""The command that runs the API and the dashboard."""

from typing import Annotated

import typer

from newsvane_services.cli.options import Home

app = typer.Typer()


@app.command()
def serve(
    home: Home = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Any but loopback needs web.token.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The port to listen on.")] = None,
) -> None:
    """Serve the dashboard and the API, and follow the watchlist file."""
    from newsvane.settings.load import changed, load_settings

    settings = load_settings(home)
    address = {"host": host or settings.web.host, "port": settings.web.port if port is None else port}
    settings = changed(settings, web=address)
    settings.web.check_exposure()

    from newsvane_services.web.server import run_server

    run_server(settings)
