"""How predictions are scored. One file a family of metrics, and one table of them all."""
