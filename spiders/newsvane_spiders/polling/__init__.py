"""The crawl role: when to poll, what is new, and getting that to Kafka."""
