"""The view of alerts and decisions, the stream of events, and how deliveries are going."""

from newsvane.store.alerts.deliveries import DeliveryHealth, read_deliveries
from newsvane.store.alerts.events import Event, last_event_id, read_events
from newsvane.store.alerts.read import Page, read_alert, read_alerts, read_article, read_mentions
from newsvane.store.alerts.write import queue_alerts, queue_decisions

__all__ = [
    "DeliveryHealth",
    "Event",
    "Page",
    "last_event_id",
    "queue_alerts",
    "queue_decisions",
    "read_alert",
    "read_alerts",
    "read_article",
    "read_deliveries",
    "read_events",
    "read_mentions",
]
