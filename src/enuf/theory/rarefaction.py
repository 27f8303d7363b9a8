"""The mode learner's error on less data, exactly and without retraining."""

import math

import numpy as np

from enuf.base.arrays import Array, frozen
from enuf.base.errors import DataError, check_whole
from enuf.base.kernel import inline, kernel
from enuf.counting.counts import Level
from enuf.theory.distributions import check_between, unit_quadrature
from enuf.theory.mode import MOST_TIE_NODES


def rarefied_error(level: Level, values: int, keep: float = 1.0) -> float:
    """The leave-one-out error when each other instance is kept with probability `keep`.

    Instances must be independent. An empty bin is a guess among the `values` values.
    """
    check_between("keep", keep, 0, 1)
    check_whole("values", values, 1)
    count = level.count.astype(np.int64)
    if not count.any() or (count != level.count).any():
        raise DataError("rarefaction needs whole counts, and at least one instance")
    if keep == 0:
        return 1 - 1 / values
    start = level.start.astype(np.int64)
    widest = int(np.diff(start).max())
    nodes, weights = unit_quadrature(min((widest + 1) // 2, MOST_TIE_NODES))
    scratch = np.empty(widest), np.empty(len(nodes)), np.empty(len(nodes))
    right = _expected_right(frozen(start), count, float(keep), values, nodes, weights, *scratch)
    return 1 - right / int(count.sum())


@inline
def _binomial(j: int, n: int, keep: float) -> float:
    """The chance that j of n things are kept, each with the chance `keep`."""
    if j >= n:
        return keep**n if j == n else 0.0
    ways = math.lgamma(n + 1) - math.lgamma(j + 1) - math.lgamma(n - j + 1)
    return math.exp(ways + j * math.log(keep) + (n - j) * math.log1p(-keep))


@kernel
def _expected_right(
    start: Array,
    count: Array,
    keep: float,
    values: int,
    nodes: Array,
    weights: Array,
    below: Array,
    all_beaten: Array,
    wins: Array,
) -> float:
    """Sum, over instances and winning counts j, the chance that the instance's own value wins.

    With a uniform tie-breaker x, a value at j beats another with probability
    P(count < j) + x P(count = j). The nodes integrate over x.
    """
    right = 0.0
    for b in range(len(start) - 1):
        first, width = start[b], start[b + 1] - start[b]
        size = top = 0
        for v in range(width):
            size += count[first + v]
            top = max(top, count[first + v])
            below[v] = 1.0
        if size == 0:
            continue
        right += size * (1 - keep) ** (size - 1) / values
        reach = 9 * math.sqrt(top * keep * (1 - keep)) + 12
        for j in range(min(top, int(top * keep + reach)), max(0, int(top * keep - reach)), -1):
            for x in range(len(nodes)):
                all_beaten[x], wins[x] = 1.0, 0.0
            for v in range(width):
                c = count[first + v]
                if c < j:
                    continue
                at, left_out = _binomial(j, c, keep), c * _binomial(j, c - 1, keep)
                below[v] -= at
                for x in range(len(nodes)):
                    beaten = below[v] + nodes[x] * at
                    wins[x] = wins[x] * beaten + all_beaten[x] * left_out
                    all_beaten[x] *= beaten
            for x in range(len(nodes)):
                right += weights[x] * wins[x]
    return right
