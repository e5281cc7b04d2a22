"""What users type: the entries of the config topic, and the log that follows it."""
