import asyncio
from datetime import UTC, datetime

import pytest

from newsvane.config.entries import Company, Mute
from newsvane.config.log import read_config
from newsvane.config.state import Config
from newsvane.errors import FormatError
from tests.support import run_cli
from tests.support.configs import configure

ZORVEX = Company(id="zorvex", name="Zorvex", aliases=("Zörvex",))
MUTE = Mute(
    id="m", company="zorvex", since=datetime(2026, 1, 1, tzinfo=UTC), until=datetime(2026, 2, 1, tzinfo=UTC)
)


def test_a_state_changes_only_the_kinds_written():
    first = Config().after([(0, b"company:a", b'{"id": "a", "name": "A"}')])
    second = first.after([(1, b"mute:x", None), (2, b"later-kind:x", b"{}"), (3, b"mute:y", b"junk")])
    assert second.of(Company) is first.of(Company)
    assert (second.offset, dict(second.of(Mute))) == (4, {})
    assert not second.after([(4, b"company:a", None)]).of(Company)
    assert first.of(Company)["a"].name == "A"


def test_a_later_format_is_refused():
    with pytest.raises(FormatError, match="Company"):
        Config().after([(0, b"company:a", b'{"schema": 2, "id": "a", "name": "A"}')])


def test_an_export_restores_what_users_typed(settings):
    configure(settings, [ZORVEX, MUTE])
    backup = run_cli(settings, "config", "export").stdout
    configure(settings, delete=[ZORVEX, MUTE])
    damaged = run_cli(settings, "config", "import", "-", input=backup + "{oops\n", check=False)
    assert damaged.returncode and "Line 3" in damaged.stderr
    assert not asyncio.run(read_config(settings)).of(Company)
    run_cli(settings, "config", "import", "-", input=backup)
    config = asyncio.run(read_config(settings))
    assert (config.of(Company), config.of(Mute)) == ({"zorvex": ZORVEX}, {"m": MUTE})
