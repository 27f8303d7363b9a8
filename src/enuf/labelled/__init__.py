"""Labelled rows: their features, the learners, the trained models and their forecasts."""
