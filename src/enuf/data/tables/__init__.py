"""Files and data frames to tables of named columns."""
