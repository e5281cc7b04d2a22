"""Makes the config entries that silence a company or a story."""

from datetime import UTC, datetime, timedelta

from newsvane.config.entries import Mute


def new_mute(company_id: str, story: str | None, duration: timedelta) -> Mute:
    """A mute from now on. It replaces an earlier one of the same company and story."""
    now = datetime.now(UTC).replace(microsecond=0)
    mute_id = f"{company_id}:{story}" if story else company_id
    return Mute(id=mute_id, company=company_id, story=story, since=now, until=now + duration)
