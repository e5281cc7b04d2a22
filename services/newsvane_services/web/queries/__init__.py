"""What the API and the pages show, read from Redis and the config topic."""
