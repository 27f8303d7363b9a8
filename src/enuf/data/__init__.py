"""Files to token ids and labelled rows."""
