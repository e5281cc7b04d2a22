"""The base of every table in the settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # A misspelt key must not pass in silence, and an error must not repeat a secret.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)
