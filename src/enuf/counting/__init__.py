"""Instances to Counts, and the look-up of entries."""
