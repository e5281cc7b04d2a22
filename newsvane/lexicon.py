"""The format of the lexicon, which training writes and the alerter reads."""

FORMAT = 1
SIZE = 128  # Of a word's vector.
