"""The probabilities that an estimator gives to located instances, with no model in between."""

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.counting.counts import Counts, Level, Located
from enuf.counting.spectrum import bin_totals
from enuf.estimators.estimator import Estimator, Shares


def probabilities(counts: Counts, estimator: Estimator, located: Located) -> Floats:
    """The probability of each instance's value, in its bins."""
    probability: Floats = np.full(located.bins[0].shape[-1], 1 / counts.values)
    for depth, level in enumerate(counts.levels):
        shares = estimator.shares(counts, depth)
        probability = refine(
            probability, level, shares, located.bins[depth], located.entries[depth]
        )
    return probability


def refine(
    coarser: Floats, level: Level, shares: Shares, bins: Integers, entries: Integers
) -> Floats:
    """One step down the chain. Pooled bins are weighted by how many instances each has seen."""
    finer: Floats = gather(shares.own, entries, 0) + gather(shares.rest, bins, 1) * coarser
    if bins.ndim == 1:
        return finer
    weights = gather(bin_totals(level.start, level.count), bins, 0)
    total = weights.sum(axis=0)
    pooled = coarser.copy()
    np.divide((weights * finer).sum(axis=0), total, out=pooled, where=total > 0)
    return pooled


def gather(array: Array, index: Integers, missing: float) -> Array:
    """array[index], with a stand-in where the index is MISSING."""
    if not len(array):
        return np.full(index.shape, missing, array.dtype)
    return np.where(index == MISSING, missing, array[index])
