"""The worker: scores the input topics, and keeps the counts in Redis."""
