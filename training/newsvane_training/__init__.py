"""Making and measuring models. The only package that imports torch."""
