"""The probabilities that an estimator gives to located instances, with no model in between."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.errors import UsageError
from enuf.counting.counts import Counts, Level, Located
from enuf.counting.spectrum import bin_totals
from enuf.estimators.estimator import Estimator, Shares


def probabilities(
    counts: Counts, estimator: Estimator, located: Located, notices: dict[int, str] | None = None
) -> Floats:
    """The probability of each instance's value, in its bins. `notices` gets each depth's first."""
    probability: Floats = np.full(located.bins[0].shape[-1], 1 / counts.values)
    for depth, level in enumerate(counts.levels):
        shares = checked_shares(estimator, counts, depth)
        if shares.notice and notices is not None:
            notices.setdefault(depth, shares.notice)
        probability = refine(
            probability, level, shares, located.bins[depth], located.entries[depth]
        )
    return probability


def checked_shares(estimator: Estimator, counts: Counts, depth: int) -> Shares:
    """The shares at one depth. Those of a user's estimator must be safe to give to a kernel."""
    level, shares = counts.levels[depth], estimator.shares(counts, depth)
    if estimator.built_in:
        return shares
    own, rest = (np.ascontiguousarray(each, float) for each in (shares.own, shares.rest))
    if (own.shape, rest.shape) != ((level.entries,), (level.bins,)):
        raise UsageError(f"{estimator.name} must give a share to each entry and a rest to each bin")
    if not np.all((rest >= 0) & (abs(bin_totals(level.start, own) + rest - 1) < 1e-4 * (1 + rest))):
        raise UsageError(
            f"{estimator.name}: a bin's shares and rest do not sum to 1 at depth {depth}"
        )
    return replace(shares, own=own, rest=rest)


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
