"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998)."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import UsageError
from enuf.base.intrinsics import prefetch
from enuf.base.kernel import kernel
from enuf.counting.counts import Counts
from enuf.counting.spectrum import spectrum
from enuf.estimators.discounting import discounted
from enuf.estimators.estimator import Estimator, Shares

FALLBACK = np.array([0.0, 0.5, 1.0, 1.5])


@dataclass(frozen=True)
class KneserNey(Estimator):
    """Discounts each count, and ranks coarser values by how many finer bins they turn up in."""

    name = "kneser-ney"

    def shares(self, counts: Counts, depth: int) -> Shares:
        adjusted = adjusted_counts(counts, depth)
        discounts, notice = discounts_for(spectrum(adjusted, 4)), None
        if discounts is None:
            discounts = FALLBACK
            notice = "too little data to estimate discounts, so they fall back to 0.5, 1 and 1.5"
        own, rest = discounted(counts.levels[depth].start, adjusted, discounts)
        return Shares(own, rest, {"discounts": discounts[1:].tolist()}, notice)


def discounts_for(t: Integers) -> Floats | None:
    """D_0 to D_3 from t_k, the number of entries with count k. None where they are unusable."""
    if not t[1:5].all():
        return None
    k = np.arange(1, 4)
    discounts = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[2:5] / t[1:4]
    # A discount of zero could leave a bin with nothing for unseen values.
    return np.append(0.0, discounts) if np.all(discounts > 0) else None


def adjusted_counts(counts: Counts, depth: int) -> Array:
    """Counts in which all the instances of one finer entry count once.

    An instance with no finer bin, such as an n-gram that starts with <s>, counts for itself.
    """
    level = counts.levels[depth]
    if depth + 1 == len(counts.levels):
        return level.count
    finer = counts.levels[depth + 1]
    if finer.coarser is None:
        raise UsageError(
            "Kneser-Ney needs nested bins: each level's columns within the finer one's"
        )
    adjusted = level.count.copy()
    _count_once(finer.count, finer.coarser, adjusted)
    return adjusted


@kernel
def _count_once(count: Array, coarser: Integers, adjusted: Array) -> None:
    # Most entries are seen once and change nothing, so list the others first.
    repeated = np.empty(1024, np.uint64)
    for first in range(0, len(count), len(repeated)):
        listed = 0
        for entry in range(first, min(first + len(repeated), len(count))):
            repeated[listed] = entry
            listed += count[np.uint64(entry)] > 1
        for row in range(listed):
            prefetch(adjusted, coarser[repeated[row]])
        for row in range(listed):
            adjusted[coarser[repeated[row]]] -= count[repeated[row]] - 1
