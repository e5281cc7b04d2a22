"""The page on alerts keeps up with the code."""

import re
import tomllib
from pathlib import Path

from newsvane.alerts import REASONS
from newsvane.settings.alerts import AlertSettings, Destination, Rule

PAGE = (Path(__file__).parents[2] / "docs" / "alerts.md").read_text()


def test_its_settings_are_valid():
    examples = [
        AlertSettings(**tomllib.loads(text)["alerts"]) for text in re.findall("```toml(.+?)```", PAGE, re.S)
    ]
    assert [len(example.all_destinations()) for example in examples] == [1, 2]


def test_it_names_every_setting_and_reason():
    names = {*REASONS, *AlertSettings.model_fields, *Destination.model_fields, *Rule.model_fields}
    assert [name for name in names if not re.search(rf"[`.]{name}\b", PAGE)] == []
