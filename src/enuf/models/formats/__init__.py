"""ARPA and count files."""
