"""Interpolated absolute discounting (Ney, Essen and Kneser, 1994)."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.estimators.discounting import Discounting, discounted
from enuf.estimators.estimator import Shares


@dataclass(frozen=True)
class Absolute(Discounting, built_in=True):
    """Takes D = N_1 / (N_1 + 2 N_2) from every count."""

    name = "absolute"

    def split(self, start: Integers, count: Array, n: Integers, depth: int, values: int) -> Shares:
        if n[1] and n[2]:
            discount, notice = float(n[1] / (n[1] + 2 * n[2])), None
        else:
            discount, notice = 0.5, "too little data to estimate the discount, so it is 0.5"
        own, rest = discounted(start, count, np.array([0, discount]))
        return Shares(own, rest, {"discount": discount}, notice)
