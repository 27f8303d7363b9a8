"""The five systems of Lauer's Table 1."""
