"""Well-known baselines: two networks that export a model folder, and two linear models that are measured."""
