"""Redis: views of the topics, which can be rebuilt from them."""
