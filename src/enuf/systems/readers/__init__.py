"""The corpora and lexicons that the systems read."""
