"""The empty-bin mass w: the chance that a new instance falls in a bin with no training data."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.errors import DataError, check_whole
from enuf.theory.distributions import Bins, check_between


def empty_mass(p: Bins | ArrayLike, instances: float) -> float:
    """The exact w, the sum of p (1 - p)^m."""
    check_between("instances", instances, 0, math.inf)
    if instances == 0:
        return 1.0
    bins = Bins.of(p)
    with np.errstate(divide="ignore"):
        return float(bins.mass @ np.exp(instances * np.log1p(-bins.p)))


def empty_bound(bins: float, instances: float) -> float:
    """No distribution over this many bins has a greater w. The bound is below B / (e m).

    A bin adds most to w when its p is 1 / (m + 1), or as near to that as the bins can all be.
    """
    check_between("bins", bins, 1, math.inf)
    check_between("instances", instances, 0, math.inf)
    if instances == 0:
        return 1.0
    worst = 1 / max(bins, instances + 1)
    return bins * worst * math.exp(instances * math.log1p(-worst))


def skewed_bound(bins: float, instances: float, c: float, beta: float) -> float:
    """A bound on w when a share beta of the bins holds all but c of the probability."""
    check_between("c", c, 0, 1)
    check_between("beta", beta, 0, 1)
    return min(c + empty_bound(max(beta * bins, 1), instances), empty_bound(bins, instances))


def printed_empty_bound(bins: float, instances: float) -> float:
    """Lauer's exp(-m / B). It is false: it holds for uniform bins, which are not the worst."""
    return math.exp(-instances / bins)


def printed_skewed_bound(bins: float, instances: float, c: float, beta: float) -> float:
    """Lauer's c + exp(-m (1 - c) / (beta B)), false for the same reason."""
    return c + math.exp(-instances * (1 - c) / max(beta * bins, 1))


@dataclass(frozen=True)
class Skew:
    """The `common` bins, a share `beta` of all bins, hold all but `c` of the probability."""

    c: float
    beta: float
    common: int


def estimate_skew(
    counts: ArrayLike, *, bins: int | None = None, instances: float | None = None
) -> Skew:
    """The c and beta that give the tightest skewed bound, from the instances in each bin.

    `bins` is how many there can be, by default one for each count, and `instances` is the size
    at which the bound is wanted, by default today's. Common bins are those seen at least k times.
    The others' share of the sample understates their probability, so c is Good and Turing's
    estimate: the share of instances whose bin would be rare without them.
    """
    each = np.ravel(counts)
    if not (np.isfinite(each).all() and (each >= 0).all() and each.any()):
        raise DataError("bin counts must be zero or more, and not all zero")
    size, number = np.unique(each[each > 0], return_counts=True)
    bins = len(each) if bins is None else bins
    check_whole("bins", bins, int(number.sum()))
    held = np.append(0, np.cumsum(size * number.astype(float)))
    least = np.union1d(np.ceil(size), np.append(1, np.floor(size) + 1))
    c = held[np.searchsorted(size, least + 1)] / held[-1]
    common = number.sum() - np.append(0, np.cumsum(number))[np.searchsorted(size, least)]
    best = np.argmin(c + common / (math.e * (instances or held[-1])))
    return Skew(float(c[best]), int(common[best]) / bins, int(common[best]))
