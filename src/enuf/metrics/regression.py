"""How far predicted numbers are from the truth."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import Floats
from enuf.metrics.metric import Metric, Outcome, mean, summed


def _moments(outcome: Outcome) -> Floats:
    truth = outcome.truth - outcome.centre
    squares = np.square(outcome.truth - outcome.predicted).sum()
    return np.array([squares, len(truth), truth.sum(), truth @ truth])


def _r2(sums: Floats) -> float:
    squares, rows, total, total_of_squares = sums
    spread = total_of_squares - total**2 / max(rows, 1e-9)
    return float(1 - squares / spread) if spread > 0 else np.nan


RMSE = Metric(
    "RMSE", _moments, lambda it: mean(it) ** 0.5, ("numbers",), "score", False, most=np.inf
)
MAE = replace(
    RMSE,
    label="mean absolute error",
    statistics=lambda it: summed(abs(it.truth - it.predicted)),
    score=mean,
)
R2 = Metric("R-squared", _moments, _r2, ("numbers",), "score", least=-np.inf)
