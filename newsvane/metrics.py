"""Every Prometheus metric. The operations page lists the same ones, and a test holds it to that."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 300)

RECORDS = Counter("newsvane_records", "Inputs that a worker finished", ["kind", "outcome"])
LABELS = Counter("newsvane_labels", "Scored records, by tone", ["kind", "label"])
LAG = Gauge("newsvane_lag_records", "Records waiting in this process's partitions", ["group"])
LATENCY = Histogram(
    "newsvane_latency_seconds",
    "From a batch's oldest input to the end of its work",
    ["group"],
    buckets=_SECONDS,
)
REPAIRS = Counter("newsvane_repairs", "Restorations of Redis from Kafka", ["view"])
HTTP_SECONDS = Histogram(
    "newsvane_http_seconds",
    "From a request to the start of its answer",
    ["route", "status"],
    buckets=_SECONDS,
)
STREAMS = Gauge("newsvane_open_streams", "Clients of the server-sent events")
DECISIONS = Counter("newsvane_decisions", "Mentions that an alerter decided", ["reason"])
ALERTS = Counter("newsvane_alerts", "Alerts written to their topic", ["kind"])
DELIVERIES = Counter("newsvane_deliveries", "Attempts to deliver a message", ["destination", "outcome"])
POLLS = Counter("newsvane_polls", "Polls of a source: new, unchanged or failed", ["outcome"])
CRAWLED = Counter("newsvane_crawled", "Crawled records that Kafka acknowledged", ["topic"])
OUTBOX = Gauge("newsvane_outbox_records", "Crawled records that wait for Kafka")
SOURCES = Gauge("newsvane_sources", "This crawler's sources, by health", ["state"])
