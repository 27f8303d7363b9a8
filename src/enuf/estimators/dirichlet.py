"""A Dirichlet prior on each bin, centred on the level above it."""

from dataclasses import dataclass

import numpy as np

from enuf.counting.counts import Counts
from enuf.counting.spectrum import bin_totals
from enuf.estimators.estimator import Estimator, Shares


@dataclass(frozen=True)
class Dirichlet(Estimator, built_in=True):
    """p = (count + strength * coarser p) / (total + strength). It suits fractional counts."""

    name = "dirichlet"

    strengths: tuple[float, ...] = (1.0,)
    """How many instances the coarser level is worth, by depth. The last serves all deeper ones."""

    def shares(self, counts: Counts, depth: int) -> Shares:
        level, strength = counts.levels[depth], self.strengths[: depth + 1][-1]
        totals = bin_totals(level.start, level.count) + strength
        return Shares(level.count / np.repeat(totals, np.diff(level.start)), strength / totals)
