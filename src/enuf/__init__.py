"""How much training data is enough? Forecasts, and fast count-based models."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `enuf --help` does not wait for NumPy and Numba.
_HOMES = {
    "DataError": "base.errors",
    "EnufError": "base.errors",
    "UsageError": "base.errors",
    "Estimator": "estimators.estimator",
    "Bounds": "api.bounds",
    "bounds": "api.bounds",
    "Floor": "forecasting.floor",
    "bracket_floor": "forecasting.floor",
    "Forecast": "forecasting.results",
    "forecast": "api.forecast",
    "demo": "api.demo",
    "Classifier": "models.classifier",
    "read_table": "data.tables",
    "Model": "models.model",
    "Score": "models.scoring",
    "load": "api.load",
    "train": "api.train",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'enuf' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"enuf.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
