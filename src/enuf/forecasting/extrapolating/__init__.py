"""Stage two of a forecast: each curve continued, with its interval."""
