"""Labelled rows from files and topics, and their split. Nothing here needs the `train` extra."""
