"""Telling what kind of label a column holds, where no metric says."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from enuf.base.arrays import Floats, Integers
from enuf.labelled.columns import Columns
from enuf.labelled.features.features import Features
from enuf.labelled.labels import label_lists
from enuf.metrics.metric import LabelKind

_FEW_VALUES = 10
_SAMPLE = 20_000
_MOST_COLUMNS = 500
_TREND, _CLUSTERS = 6.0, 1.3  # F ratios that chance seldom reaches over several columns


def kind_of_label(columns: Columns, features: Features, possible: Sequence[LabelKind]) -> LabelKind:
    """`possible` has the kinds that the options allow, or none if they say nothing."""
    table, label = columns.table, columns.label
    if list(possible) == ["numbers"]:
        return "numbers"
    if table.sentences is not None:
        return "tags"
    if label_lists(table, label) is not None:
        return "sets"
    if possible or (numbers := table.as_numbers(label)) is None:
        return "classes"
    rows = np.flatnonzero(np.isfinite(numbers))
    distinct, rank = np.unique(numbers[rows], return_inverse=True)
    if len(distinct) <= min(_FEW_VALUES, max(len(rows) // 2, 2)):
        return "classes"
    if (distinct != np.round(distinct)).any() or len(distinct) > len(rows) / 2:
        return "numbers"
    step = 1 + len(rows) // max(_SAMPLE, 8 * len(distinct))
    trend, clusters = _analysis_of_variance(features, rows[::step], rank[::step])
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    return "classes" if trend < _TREND and (clusters > _CLUSTERS or numbered) else "numbers"


def _analysis_of_variance(
    features: Features, rows: Integers, rank: Integers
) -> tuple[float, float]:
    """Two F ratios, which tell a count or a price from numbered classes.

    Features follow a quantity smoothly: the first is a quadratic trend against the lack of fit.
    Each class is a cluster of its own: the second is the lack of fit against pure error.
    """
    start, column, value = features.sparse
    x: Any = csr_array((value, column, start))[rows]
    x = x[:, np.argsort(-np.bincount(x.indices), kind="stable")[:_MOST_COLUMNS]].astype(float)
    _, rank, sizes = np.unique(rank, return_inverse=True, return_counts=True)
    sums = (csr_array((np.ones(len(rank)), (rank, np.arange(len(rank))))) @ x).toarray()
    scaled: Floats = sums / np.sqrt(sizes)[:, None]
    powers = np.vander(np.cumsum(sizes) / len(rank), 3, increasing=True) * np.sqrt(sizes)[:, None]
    mean, *trend = np.square(np.linalg.qr(powers)[0].T @ scaled).sum(axis=1)
    between = np.square(scaled).sum()
    lack_of_fit = (between - mean - sum(trend)) / max(len(sizes) - 3, 1) + 1e-12
    pure_error = (np.square(x.data).sum() - between) / max(len(rank) - len(sizes), 1) + 1e-12
    return float(np.mean(trend) / lack_of_fit), float(lack_of_fit / pure_error)
