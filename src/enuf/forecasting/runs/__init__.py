"""Forecasts from runs that were measured elsewhere, such as fine-tuning runs."""
