from .api.bounds import Bounds, bounds
from .api.compare import compare
from .api.counts import CountSummary, counts, r_star
from .api.demo import demo
from .api.forecast import forecast
from .api.load import load
from .api.train import train
from .base.errors import DataError, EnufError, UsageError
from .data.tables import read_table
from .estimators.estimator import Estimator, Shares
from .estimators.trials import Trial
from .forecasting.floor import Floor, bracket_floor
from .forecasting.results import Forecast
from .models.class_model import ClassModel
from .models.classifier import Classifier
from .models.model import Model
from .models.prediction import Prediction
from .models.scoring import Score
from .models.text_model import TextModel

__version__: str
__all__ = [
    "Bounds",
    "ClassModel",
    "Classifier",
    "CountSummary",
    "DataError",
    "EnufError",
    "Estimator",
    "Floor",
    "Forecast",
    "Model",
    "Prediction",
    "Score",
    "Shares",
    "TextModel",
    "Trial",
    "UsageError",
    "bounds",
    "bracket_floor",
    "compare",
    "counts",
    "demo",
    "forecast",
    "load",
    "r_star",
    "read_table",
    "train",
]
