"""Delivers alerts and digests, at least once and under stable ids."""
