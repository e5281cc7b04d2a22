"""The companies that a user watches, and where a text names them."""

from newsvane.watchlist.file import company_id
from newsvane.watchlist.matcher import Match, Watchlist

__all__ = ["Match", "Watchlist", "company_id"]
