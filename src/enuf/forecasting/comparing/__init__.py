"""Estimators and n-gram orders side by side."""
