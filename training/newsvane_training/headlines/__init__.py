"""Make the bundled headline model: a teacher, its lessons, and the BiGRU that learns them."""
