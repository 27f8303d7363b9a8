"""Scoring, prediction, mixing and pruning; the ARPA and .enuf formats."""
