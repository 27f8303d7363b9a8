"""Interpolated Witten-Bell (Witten and Bell, 1991; their method C)."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Shares


@dataclass(frozen=True)
class WittenBell(Discounting, built_in=True):
    """Each distinct value of a bin was once new to it, and counts once more for new values."""

    name = "witten-bell"

    def split(self, start: Integers, count: Array, n: Integers, depth: int, values: int) -> Shares:
        own, rest = np.empty(len(count), np.float32), np.empty(len(start) - 1, np.float32)
        parallel_ranges(_witten_bell, len(rest), start, count, own, rest)
        return Shares(own, rest)


@kernel
def _witten_bell(
    first: int, last: int, start: Integers, count: Array, own: Floats, rest: Floats
) -> None:
    """own = count / (total + distinct) and rest = distinct / (total + distinct)."""
    for bin in range(first, last):
        total = distinct = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += count[entry]
            distinct += min(count[entry], 1)
        for entry in range(start[bin], start[bin + 1]):
            own[entry] = count[entry] / (total + distinct) if total else 0.0
        rest[bin] = distinct / (total + distinct) if total else 1.0
