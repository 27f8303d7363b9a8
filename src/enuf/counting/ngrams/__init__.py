"""Text or count files to n-gram counts."""
