"""What must be held out together, so that no test meets its own training."""
