"""Partitioned builds on a concurrent.futures.Executor."""
