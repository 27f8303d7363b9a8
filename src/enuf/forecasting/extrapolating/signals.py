"""What may be known of a curve beside its points. Each signal is optional, and each helps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.measuring.measurement import Curve

TRAINING_ROWS = 500  # enough to tell how closely a model fits its own data
_NEAR = 0.1
FAMILIES = {
    "words": r"^linear on words$",
    "boosting": r"boost|xgb|lgb|lightgbm|gbm|gbdt|^ensemble$",
    "forest": r"forest|extra.?trees|bagging|^rf$",
    "tree": r"tree|^cart$|^bins$",
    "neighbours": r"neighbo|knn",
    "bayes": r"nb$|bayes|centroid",
    "lda": r"lda|lineardiscriminant",
    "qda": r"qda|quadraticdiscriminant",
    "network": r"mlp|^network$|tabnet|tabpfn",
    "online": r"sgd|perceptron|passive|^online$",
    "linear": r"linear|logistic|logreg|ridge|lasso|elasticnet|^embeddings$",
    "sigmoid": r"sigmoid",
    "kernel": r"sv[cmr]|rbf|^kernel$",
}
"""The first whose pattern is in a model's name. The prior's weights depend on this order."""


@dataclass(frozen=True)
class Signals:
    """Scores are in the curve's own unit."""

    model: str = ""
    """Its name, which may show its family."""
    training: Curve | None = None
    """The score on the training data."""
    rival: Curve | None = None
    """At each size, the best score of the other models."""
    classes: int | None = None
    baseline: float | None = None
    """The score of always giving one answer."""
    spread: float | None = None
    """The standard deviation between repeated runs, at the largest size."""


def family_of(model: str) -> int:
    """A place in FAMILIES, or -1."""
    found = (re.search(pattern, model, re.IGNORECASE) for pattern in FAMILIES.values())
    return next((place for place, match in enumerate(found) if match), -1)


def best_of(curves: Sequence[Curve], sizes: Floats, rising: bool) -> Curve | None:
    """At those of these sizes that any of the curves reaches, their best score."""
    sign, steps = -1 if rising else 1, np.log(sizes)
    best = np.full(len(sizes), np.inf)
    for each in curves:
        own = np.log(each.instances)
        reached = (own[0] - _NEAR < steps) & (steps < own[-1] + _NEAR)
        best = np.minimum(
            best, np.where(reached, sign * np.interp(steps, own, each.values), np.inf)
        )
    known = np.isfinite(best)
    return Curve(sizes[known], sign * best[known], 0.0) if known.any() else None
