"""What the crawler reads, and how politely."""

from newsvane.settings.section import Section


class CrawlSettings(Section):
    pass
