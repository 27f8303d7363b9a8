"""How well the probabilities rank the rows: AUC and average precision, from histograms."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import Floats
from enuf.metrics.metric import Metric, Outcome

_CELLS, _LEAST_BINS, _MOST_BINS = 1 << 15, 128, 4096
_LOG_ODDS = 12.0


def _histograms(outcome: Outcome) -> Floats:
    """By class and by falling probability: how many rows lack the class, and how many have it."""
    assert outcome.probabilities is not None
    classes = np.arange(len(outcome.names))
    classes = classes if outcome.positive is None else classes[[outcome.positive]]
    bins = _bins(len(classes))
    p = outcome.probabilities[:, classes].astype(float).clip(1e-9, 1 - 1e-9)
    place = (0.5 - np.log(p / (1 - p)) / (2 * _LOG_ODDS)).clip(0, 1 - 1e-9)
    cells = (np.arange(len(classes)) * bins + (place * bins).astype(int)) * 2
    cells += outcome.by_class(outcome.truth, classes)
    return np.bincount(cells.ravel(), minlength=2 * bins * len(classes)).reshape(-1, bins, 2) + 0.0


def _bins(classes: int) -> int:
    return min(max(_CELLS // classes, _LEAST_BINS), _MOST_BINS)


def _testable(sums: Floats) -> tuple[Floats, Floats]:
    """The two histograms of each class that some rows have and others lack."""
    kept = sums[(sums.sum(axis=1) > 1e-9).all(axis=1)]
    return kept[..., 0], kept[..., 1]


def _auc(sums: Floats) -> float:
    others, own = _testable(sums)
    pairs = (others * (own.cumsum(axis=1) - own / 2)).sum(axis=1)
    return float(np.mean(pairs / own.sum(axis=1) / others.sum(axis=1))) if len(own) else np.nan


def _average_precision(sums: Floats) -> float:
    others, own = _testable(sums)
    precision = own.cumsum(axis=1) / np.maximum((own + others).cumsum(axis=1), 1e-9)
    return float(np.mean((precision * own).sum(axis=1) / own.sum(axis=1))) if len(own) else np.nan


AUC = Metric("AUC", _histograms, _auc, needs_probabilities=True, follows_positive=True)
AVERAGE_PRECISION = replace(AUC, label="average precision", score=_average_precision)
