"""Counts to probabilities, one file an estimator."""
