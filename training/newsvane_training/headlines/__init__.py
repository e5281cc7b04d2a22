"""Make the bundled headline model: two teachers, their lessons, and the BiGRU that learns them."""
