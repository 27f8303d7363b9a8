"""Text to sentences of word ids."""
