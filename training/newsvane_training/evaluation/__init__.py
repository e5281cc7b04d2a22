"""Measure model folders on labelled rows. Only the plots need the `train` extra."""
