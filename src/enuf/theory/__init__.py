"""Closed forms that need no data: bounds, exact error, noise."""
