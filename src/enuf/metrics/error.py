"""The share of rows that are wrong. A set of labels is right only if all of it is."""

import numpy as np

from enuf.base.arrays import Array
from enuf.metrics.metric import Metric, Outcome, summed


def wrong(outcome: Outcome) -> Array:
    differs = outcome.truth != outcome.predicted
    return np.asarray(differs.any(axis=1) if differs.ndim == 2 else differs)


ERROR = Metric("error", lambda outcome: summed(wrong(outcome)), higher_is_better=False)
ACCURACY = Metric("accuracy", lambda outcome: summed(~wrong(outcome)))
