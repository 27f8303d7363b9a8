from .api.bounds import Bounds, bounds
from .api.compare import compare
from .api.counts import CountSummary, counts, r_star
from .api.demo import demo
from .api.forecast import forecast
from .api.load import load
from .api.select import Selection, select
from .api.system import system, train_system
from .api.toolkit import convert, generate, info, mix, prune
from .api.train import train
from .base.errors import DataError, EnufError, UsageError
from .data.tables import read_table
from .estimators.estimator import Estimator, Shares
from .estimators.trials import Trial
from .forecasting.comparison import Comparison
from .forecasting.floor import Floor, bracket_floor
from .forecasting.results import Forecast
from .models.class_model import ClassModel
from .models.classifier import Classifier
from .models.info import Info
from .models.mixture import Mixture
from .models.model import Model
from .models.prediction import Prediction
from .models.scoring import Score
from .models.text_model import TextModel
from .systems.system import Assessment, System

__version__: str
__all__ = [
    "Assessment",
    "Bounds",
    "ClassModel",
    "Classifier",
    "Comparison",
    "CountSummary",
    "DataError",
    "EnufError",
    "Estimator",
    "Floor",
    "Forecast",
    "Info",
    "Mixture",
    "Model",
    "Prediction",
    "Score",
    "Selection",
    "Shares",
    "System",
    "TextModel",
    "Trial",
    "UsageError",
    "bounds",
    "bracket_floor",
    "compare",
    "convert",
    "counts",
    "demo",
    "forecast",
    "generate",
    "info",
    "load",
    "mix",
    "prune",
    "r_star",
    "read_table",
    "select",
    "system",
    "train",
    "train_system",
]
