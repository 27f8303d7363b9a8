"""What the order of the rows shows: a label that moves with time, or neighbours that are alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats, Integers, offsets_of
from enuf.data.folds import FOLDS

_LEAST_ROWS, _MOST_ROWS, _MOST_COLUMNS = 100, 50_000, 20
_LEAST_CHANGES = 30
_FAR_MORE_ALIKE = 0.5
_LEAST_SHARE, _LEAST_F = 0.02, 4.0  # of the label's variance, and against chance


class Series(NamedTuple):
    """A column: numbers, with NaN for a gap, or the ids of categories."""

    values: Array
    is_category: bool

    def take(self, rows: Integers) -> "Series":
        return Series(self.values[rows], self.is_category)

    def distances(self, lag: int) -> Floats:
        """Between each row and the one this much later."""
        if self.is_category:
            return np.asarray(self.values[lag:] != self.values[:-lag], float)
        gaps: Floats = np.nan_to_num(np.abs(self.values[lag:] - self.values[:-lag]), posinf=0)
        return np.sqrt(gaps)

    def is_smooth(self, lag: int) -> bool:
        """Whether neighbours are far more alike than rows this far apart."""
        near, far = self.distances(1), self.distances(lag)
        share = _FAR_MORE_ALIKE if self.is_category else _FAR_MORE_ALIKE**0.5
        return bool(np.count_nonzero(far) >= _LEAST_CHANGES and near.mean() < share * far.mean())


def changes_with_order(label: Series, columns: Sequence[Series], order: Integers) -> bool:
    """Whether the label does, over all the rows or within one half of some column's values."""
    order = order[:: 1 + len(order) // _MOST_ROWS]
    halves = (it.values[order] > np.nanmean(it.values[order]) for it in columns[:_MOST_COLUMNS])
    parts = [order, *(order[each == side] for each in halves for side in (False, True))]
    return any(_varies(label.take(each)) for each in parts)


def _varies(label: Series) -> bool:
    """By an analysis of variance between stretches of rows."""
    rows = len(label.values)
    if rows < _LEAST_ROWS:
        return False
    stretch = np.arange(rows) * FOLDS // rows
    ids, sizes = np.unique(label.values, return_inverse=True)[1], np.bincount(stretch)
    if label.is_category:
        cells, counts = np.unique(ids * FOLDS + stretch, return_counts=True)
        mean = np.square(np.bincount(ids)).sum() / rows
        between, total = (counts**2 / sizes[cells % FOLDS]).sum() - mean, rows - mean
    else:
        centred = ids - ids.mean()
        between, total = (np.bincount(stretch, centred) ** 2 / sizes).sum(), centred @ centred
    return bool(between > total * max(_LEAST_SHARE, _LEAST_F * (FOLDS - 1) / (rows + 3 * FOLDS)))


def find_stretches(columns: Sequence[Series], label: Series) -> Integers | None:
    """Each row's stretch, if neighbours share their label and are alike for no plain reason.

    Sorting is a plain reason. Where the rows are sorted by class, each class is cut by itself.
    """
    rows = len(label.values)
    if rows < _LEAST_ROWS or not label.is_smooth(rows * 5 // 13):
        return None
    everything, lag = [label, *columns], max(rows // (2 * FOLDS), 8)
    keys, run = _sort_keys(everything)
    smooth = [
        at for at, it in enumerate(everything) if _changes(it, run).any() and it.is_smooth(lag)
    ]
    if not smooth or (smooth == [0] and keys) or (keys[:1] == [0] and not label.is_category):
        return None
    opens = np.flatnonzero(label.distances(1) * (keys[:1] == [0])) + 1
    sizes = np.diff([0, *opens, rows])
    within = np.arange(rows) - np.repeat(offsets_of(sizes)[:-1], sizes)
    return np.asarray(within * FOLDS // np.repeat(sizes, sizes))


def is_sorted(columns: Sequence[Series], label: Series) -> bool:
    """Whether one of the columns explains the order of the rows, or their order within a class."""
    return len(label.values) >= _LEAST_ROWS and any(_sort_keys([label, *columns])[0])


def _sort_keys(columns: Sequence[Series]) -> tuple[list[int], Integers]:
    """The places of the columns by which the rows are sorted, the main one first.

    Also each row's run, within which those columns stay the same.
    """
    keys: list[int] = []
    run = np.zeros(len(columns[0].values), np.int64)
    while run[-1] < len(run) / 2:
        found = next((at for at, it in enumerate(columns) if _is_sorted_within(it, run)), None)
        if found is None:
            break
        keys.append(found)
        run[1:] = np.cumsum((np.diff(run) > 0) | (columns[found].distances(1) > 0))
    return keys, run


def _changes(column: Series, run: Integers) -> Array:
    """Whether each row differs from the next, and is in its run."""
    return np.asarray((column.distances(1) > 0) & (np.diff(run) == 0))


def _is_sorted_within(column: Series, run: Integers) -> bool:
    changes = _changes(column, run)
    if not changes.any():
        return False
    if not column.is_category:
        return bool(abs(np.sign(np.diff(column.values))[changes].mean()) == 1)
    opens = np.append(True, changes | (np.diff(run) > 0))
    pairs = (run * (int(column.values.max()) + 2) + column.values)[opens]
    return bool((run[-1] or len(pairs) < len(run) / 2) and len(np.unique(pairs)) == len(pairs))
