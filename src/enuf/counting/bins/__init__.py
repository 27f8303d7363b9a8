"""Labelled rows to counts, by a chain of bins."""
