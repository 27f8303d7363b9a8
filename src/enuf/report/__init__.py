"""Terminal and HTML views of result objects."""
