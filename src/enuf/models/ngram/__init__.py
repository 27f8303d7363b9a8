"""The models of text that users hold."""
