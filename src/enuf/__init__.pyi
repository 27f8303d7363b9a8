from .api.bounds import Bounds, bounds
from .api.compare import compare
from .api.counts import CountSummary, counts, r_star
from .api.demo import demo
from .api.forecast import forecast
from .api.load import load
from .api.models import convert, generate, info, mix, prune
from .api.select import Selection, select
from .api.system import system, train_system
from .api.train import train
from .base.errors import DataError, EnufError, UsageError
from .data.tables.read import read_table
from .estimators.estimator import Estimator, Shares
from .estimators.tuning import Trial
from .forecasting.comparing.estimators import Comparison
from .forecasting.results import Forecast
from .labelled.classifier import Classifier
from .models.ngram.class_model import ClassModel
from .models.ngram.info import Info
from .models.ngram.mixture import Mixture
from .models.ngram.model import Model
from .models.ngram.scoring import Score
from .models.ngram.text_model import TextModel
from .models.trie.predict import Prediction
from .systems.system import Assessment, System
from .theory.floor import Floor, bracket_floor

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
