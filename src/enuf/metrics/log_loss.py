"""Minus the natural logarithm of the probability given to the truth."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.metrics.metric import Metric, Outcome, summed

_LEAST = 1e-7


def _losses(outcome: Outcome) -> Floats:
    p, truth = outcome.probabilities, outcome.truth
    assert p is not None
    own = np.where(truth, p, 1 - p) if truth.ndim == 2 else p[np.arange(len(p)), truth, None]
    return summed(-np.log(own.clip(_LEAST, 1)).sum(axis=1))


LOG_LOSS = Metric(
    "log loss", _losses, unit="score", higher_is_better=False, most=np.inf, needs_probabilities=True
)
