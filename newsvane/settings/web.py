"""Where the API and the dashboard listen, and who may use them."""

from newsvane.settings.section import Section


class WebSettings(Section):
    pass
