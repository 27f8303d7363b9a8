"""Data as labelling tools leave it, one file a format."""
