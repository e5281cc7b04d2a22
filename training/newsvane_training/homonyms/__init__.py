"""Learns to tell a company from the word, person or place of the same name."""
