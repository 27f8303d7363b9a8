"""The counts from which precision, recall and F1 follow."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.metrics.metric import Outcome


def confusion(outcome: Outcome) -> Floats:
    """End to end, by class: the rows rightly given it, those given it, and those that have it."""
    truth, predicted = outcome.truth, outcome.predicted
    if truth.ndim == 2:
        return np.concatenate([it.sum(axis=0) for it in (truth & predicted, predicted, truth)])
    parts = truth[truth == predicted], predicted, truth
    return np.concatenate([np.bincount(it, minlength=len(outcome.names)) for it in parts])


def of_positive(outcome: Outcome) -> Floats:
    """Those of the class of interest. With none, sets are pooled, and classes are kept apart."""
    counts = confusion(outcome).reshape(3, -1)
    if outcome.positive is not None:
        return counts[:, outcome.positive]
    return counts.sum(axis=1) if outcome.truth.ndim == 2 else counts.ravel()


def mean_over_classes(sums: Floats, recall_weight: float) -> float:
    """Precision at a weight of 0, F1 at 0.5 and recall at 1. Classes never met are left out."""
    right, predicted, actual = sums.reshape(3, -1)
    met = predicted + actual > 1e-9
    weighted = (1 - recall_weight) * predicted[met] + recall_weight * actual[met]
    return float(np.mean(right[met] / np.maximum(weighted, 1e-9))) if met.any() else 0.0
