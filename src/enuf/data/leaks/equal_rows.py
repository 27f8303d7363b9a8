"""Rows that are copies of each other, told from those that agree by chance."""

from collections.abc import Sequence

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.hashing import mix
from enuf.base.kernel import kernel
from enuf.data.leaks.near_copies import BY_CHANCE, firsts_of

_MOST_COLUMNS = 48
_PARENTS = 3
_PRIOR = 2.0
_LEAST_DISTINCT = 30
_BEYOND_CHANCE = 3
_OTHER_LABELS, _CERTAIN = 0.05, 1e-5
_A_KIND_OF_ROW = 0.05  # so large a share, such as rows of zeros, will be in new data too


def row_hashes(columns: Sequence[Array], rows: int) -> Array:
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
        _add_column(np.nan_to_num(column + 0.0, nan=np.inf).astype(float).view(np.uint64), hashes)
    return hashes


def find_equal_rows(columns: Sequence[Array], label: Array) -> Integers:
    """For each row, the first that it is a copy of, which may be itself.

    Equal rows are copies if their values are too rare to meet by chance. In a narrow table none
    are, but there it shows when every row comes a multiple of k times.
    """
    own = np.arange(len(label))
    first = firsts_of(row_hashes(columns, len(label)))
    distinct = np.flatnonzero(first == own)
    if len(distinct) == len(own) or len(distinct) < _LEAST_DISTINCT:
        return own
    same = firsts_of(row_hashes([first, label], len(label)))
    if (times := np.gcd.reduce(np.bincount(same))) > 1:
        order = np.argsort(same, kind="stable")
        own[order] = np.repeat(order[::times], times)
    expected, seen = np.ones(len(own)), np.bincount(first, minlength=len(own))
    expected[distinct] = len(distinct) * np.exp(
        _log_probabilities([it[distinct] for it in columns])
    )
    is_rare = (expected < BY_CHANCE) & (seen < _A_KIND_OF_ROW * len(own))
    if np.count_nonzero(seen[is_rare] > 1) <= _BEYOND_CHANCE * expected[is_rare].sum():
        return own
    # A key and what follows from it, as a product and its brand, only seem rare together.
    repeats = np.flatnonzero(is_rare[first] & (first != np.arange(len(own))))
    is_doubtful = np.median(expected[first[repeats]]) > _CERTAIN
    if is_doubtful and (label[repeats] != label[first[repeats]]).mean() > _OTHER_LABELS:
        return own
    return np.where(is_rare[first], first, own)


def _log_probabilities(columns: Sequence[Array]) -> Floats:
    """Of each row, where a column may depend on one other, as a city does on its postcode."""
    found = [np.unique(each, return_inverse=True) for each in columns]
    values, ids = zip(*sorted(found, key=lambda each: -len(each[0]))[:_MOST_COLUMNS], strict=True)
    total = np.zeros(len(ids[0]))
    for place, own in enumerate(ids):
        # Between two measurements lie as many values as their precision allows.
        gaps, seen = np.diff(values[place][np.isfinite(values[place])]), np.bincount(own)[own]
        fineness = gaps.min() / np.median(gaps) if len(gaps) > len(own) / 2 else 1
        best = alone = np.where(seen > 1, seen, fineness) / len(own)
        for parent in ids[:place][:_PARENTS] + ids[_PARENTS:place][-1:]:
            pairs = firsts_of(parent * (own.max() + 1) + own)
            same, size = (np.bincount(each)[each] - 1 for each in (pairs, parent))
            given = (same + _PRIOR * alone) / (size + _PRIOR)
            best = max(best, given, key=lambda each: np.log(each).sum())
        total += np.log(best)
    return total


@kernel
def _add_column(cells: Array, hashes: Array) -> None:
    """Mix each row's cell into its hash."""
    for row in range(len(cells)):
        hashes[row] = mix(hashes[row], mix(0, cells[row]))
