"""How `train` and `evaluate` turn ratings into labels."""

from pydantic import Field

from newsvane.settings.section import Section


class TrainSettings(Section):
    """Places on a rating's scale, which runs from 0 to 1. Between the two, and on them, it is neutral."""

    negative_below: float = Field(default=0.25, ge=0, le=1)
    positive_above: float = Field(default=0.75, ge=0, le=1)
