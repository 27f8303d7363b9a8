"""How much training data is enough? Forecasts, and fast count-based models."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each loads on first use, so that `enuf --help`
# does not wait for NumPy and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("kenlm")  # so that a star import does not hide the real one
