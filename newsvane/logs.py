"""Logs go to standard error, as text or as JSON lines."""

import logging
import os
from datetime import UTC, datetime

from newsvane.records import encode
from newsvane.settings import Settings

# These log every retry of an outage, which a role reports once; httpx would log addresses that hold secrets.
_SILENCED = ("aiokafka", "kafka", "httpx", "httpcore")
# A role's line about its own start. Under `up`, one greeting stands for them all.
STARTED = logging.getLogger("newsvane.started")
UNDER_UP = "NEWSVANE_UNDER_UP"


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # Messages quote outside text, which must not start a line or steer the terminal.
        return "".join(c if c.isprintable() else " " for c in super().formatMessage(record))


class _Json(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "role": self._role,
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return encode(line).decode()


def setup_logging(settings: Settings, role: str) -> None:
    handler = logging.StreamHandler()
    text = _Text(f"%(asctime)s {role}: %(message)s", "%H:%M:%S")
    handler.setFormatter(_Json(role) if settings.log_format == "json" else text)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("newsvane", "newsvane_spiders", "newsvane_streams", "newsvane_services"):
        logging.getLogger(package).setLevel(logging.INFO)
    STARTED.disabled = UNDER_UP in os.environ
    for library in _SILENCED:
        logging.getLogger(library).setLevel(logging.CRITICAL)
