"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998)."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.intrinsics import prefetch
from enuf.base.kernel import kernel
from enuf.counting.counts import Counts
from enuf.estimators.discounting import Discounting, discounted
from enuf.estimators.estimator import Shares

FALLBACK = np.array([0.0, 0.5, 1.0, 1.5])


@dataclass(frozen=True)
class KneserNey(Discounting, built_in=True):
    """Discounts each count, and ranks coarser values by how many finer bins they turn up in."""

    name = "kneser-ney"
    continuation_counts = True

    def split(self, start: Integers, count: Array, n: Integers, depth: int, values: int) -> Shares:
        discounts, notice = self.discounts_at(depth, n)
        own, rest = discounted(start, count, discounts)
        return Shares(own, rest, {"discounts": discounts[1:].tolist()}, notice)

    def discounts_at(self, depth: int, n: Integers) -> tuple[Floats, str | None]:
        discounts = discounts_for(n)
        if discounts is not None:
            return discounts, None
        return (
            FALLBACK,
            "too little data to estimate discounts, so they fall back to 0.5, 1 and 1.5",
        )

    def counted(self, counts: Counts, depth: int) -> Array:
        """Counts in which all the instances of one finer entry count once.

        An instance with no finer bin, such as an n-gram that starts with <s>, counts for itself.
        """
        level = counts.levels[depth]
        if depth + 1 == len(counts.levels):
            return level.count
        finer, adjusted = counts.levels[depth + 1], level.count.copy()
        _count_once(finer.count, self.links(finer), adjusted)
        return adjusted


def discounts_for(t: Integers) -> Floats | None:
    """D_0 to D_3 from t_k, the number of entries with count k. None where they are unusable."""
    if not t[1:5].all():
        return None
    k = np.arange(1, 4)
    discounts = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[2:5] / t[1:4]
    # A discount of zero could leave a bin with nothing for unseen values.
    return np.append(0.0, discounts) if np.all(discounts > 0) else None


@kernel
def _count_once(count: Array, coarser: Integers, adjusted: Array) -> None:
    """Take from each finer entry's coarser entry all of its instances but one."""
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
