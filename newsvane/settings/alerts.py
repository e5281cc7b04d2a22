"""Which news alerts, and where it goes."""

from newsvane.settings.section import Section


class AlertSettings(Section):
    pass
