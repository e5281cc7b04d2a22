"""Which of a company's headlines report the same event."""

from newsvane_streams.alerter.stories.reports import Reports, news_time

__all__ = ["Reports", "news_time"]
