"""Runs `newsvane backtest --explain` in this process, with the default settings."""

import tempfile

import msgspec
from typer.testing import CliRunner

from newsvane_services.cli.backtest import app
from newsvane_services.decisions.explained import Explained


def explain(news, watchlist):
    with tempfile.TemporaryDirectory() as home:
        options = [str(news), "--watchlist", str(watchlist), "--explain", "--home", home]
        done = CliRunner().invoke(app, options, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return msgspec.json.Decoder(Explained).decode_lines(done.stdout)
