from . import kenlm as kenlm
from .api.bounds import bounds
from .api.compare import compare
from .api.counts import counts, r_star
from .api.demo import Demo, demo
from .api.forecast import forecast
from .api.load import load
from .api.models import convert, generate, info, mix, prune
from .api.score import predict, score
from .api.select import Selection, select
from .api.system import system, train_system
from .api.testsize import RowsNeeded, testsize
from .api.train import train
from .base.errors import DataError, EnufError, UsageError
from .counting.counts import Counts, Level
from .counting.summary import CountSummary
from .data.tables.read import read_table
from .data.tables.table import Table
from .estimators.estimator import Estimator, Shares
from .estimators.tuning import Trial
from .forecasting.comparing.estimators import Comparison
from .forecasting.crossover import Advice
from .labelled.classifier import Classifier, Regressor
from .labelled.evaluation import Decisions, Evaluation
from .models.ngram.class_model import ClassModel
from .models.ngram.info import Info
from .models.ngram.mixture import Mixture
from .models.ngram.model import Model
from .models.ngram.packed_model import PackedModel
from .models.ngram.scoring import Score
from .models.ngram.text_model import TextModel
from .models.trie.predict import Prediction
from .report.bounds import Bounds
from .report.result import Forecast
from .systems.system import Assessment, System
from .theory.floor import Floor, bracket_floor

__version__: str
__all__ = [
    "Advice",
    "Assessment",
    "Bounds",
    "ClassModel",
    "Classifier",
    "Comparison",
    "CountSummary",
    "Counts",
    "DataError",
    "Decisions",
    "Demo",
    "EnufError",
    "Estimator",
    "Evaluation",
    "Floor",
    "Forecast",
    "Info",
    "Level",
    "Mixture",
    "Model",
    "PackedModel",
    "Prediction",
    "Regressor",
    "RowsNeeded",
    "Score",
    "Selection",
    "Shares",
    "System",
    "Table",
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
    "predict",
    "prune",
    "r_star",
    "read_table",
    "score",
    "select",
    "system",
    "testsize",
    "train",
    "train_system",
]
