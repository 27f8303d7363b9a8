"""Precision, recall and their harmonic mean, for the class of interest."""

from enuf.metrics.confusion import mean_over_classes, of_positive
from enuf.metrics.metric import Metric

PRECISION = Metric(
    "precision", of_positive, lambda it: mean_over_classes(it, 0), follows_positive=True
)
RECALL = Metric("recall", of_positive, lambda it: mean_over_classes(it, 1), follows_positive=True)
F1 = Metric(
    "F1",
    of_positive,
    lambda it: mean_over_classes(it, 0.5),
    follows_positive=True,
    favours_rare=True,
)
