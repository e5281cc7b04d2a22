"""Helpers that tests share."""

from newsvane.settings.load import changed as with_values
from tests.support.commands import run_cli, start_role
from tests.support.servers import Servers, make_settings
from tests.support.topics import consume, produce
from tests.support.waiting import eventually

__all__ = [
    "Servers",
    "consume",
    "eventually",
    "make_settings",
    "produce",
    "run_cli",
    "start_role",
    "with_values",
]
