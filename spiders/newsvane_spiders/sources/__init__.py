"""Which sources to read: the settings, the source list and search feeds."""
