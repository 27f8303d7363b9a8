"""Defaults that both the options and the code below them need."""

AT = (2, 10, 100)
"""The multiples of today's data that a forecast is for."""
FORECAST_VOCABULARY = 1_000_000
"""An unknown word is charged as one of this many, so that sizes and corpora compare."""
ENCODER = "Xenova/all-MiniLM-L6-v2"  # an ONNX export of sentence-transformers/all-MiniLM-L6-v2
