"""Estimators that take a little from each count, and pass it to the coarser level."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.counting.counts import Counts
from enuf.counting.spectrum import spectrum
from enuf.estimators.estimator import Estimator, Shares


class Discounting(Estimator, built_in=True):
    """All that a bin needs from the others is the level's frequencies of frequencies.

    So a level can be smoothed in parts, each of whole bins.
    """

    reads_coarser: ClassVar[bool] = False
    continuation_counts: ClassVar[bool] = False
    """Whether `counted` gives Kneser-Ney's counts below the finest level."""
    backs_off: ClassVar[bool] = False
    """Whether only unseen values get the coarser level's probability, as in Katz's model."""

    @property
    def largest(self) -> int:
        """The largest r for which `split` reads N_r."""
        return 4

    @abstractmethod
    def split(self, start: Integers, count: Array, n: Integers, depth: int, values: int) -> Shares:
        """What the entries of some bins keep, and what each bin frees. n[r] is the level's N_r."""

    def counted(self, counts: Counts, depth: int) -> Array:
        """The counts to be discounted."""
        return counts.levels[depth].count

    def shares(self, counts: Counts, depth: int) -> Shares:
        start, count = counts.levels[depth].start, self.counted(counts, depth)
        return self.split(start, count, spectrum(count, self.largest), depth, counts.values)


def discounted(start: Integers, count: Array, discounts: Floats) -> tuple[Floats, Floats]:
    """own = (count - D) / total and rest = sum of D / total, for D = discounts[count].

    The last discount serves all larger counts.
    """
    own, rest = np.empty(len(count), np.float32), np.empty(len(start) - 1, np.float32)
    parallel_ranges(_discount, len(rest), start, count, discounts, own, rest)
    return own, rest


@kernel
def _discount(
    first: int,
    last: int,
    start: Integers,
    count: Array,
    discounts: Floats,
    own: Floats,
    rest: Floats,
) -> None:
    """The `own` and `rest` of `discounted`, for the bins first:last."""
    largest = len(discounts) - 1
    for bin in range(first, last):
        total = freed = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += count[entry]
        for entry in range(start[bin], start[bin + 1]):
            discount = min(discounts[np.uint64(min(np.ceil(count[entry]), largest))], count[entry])
            own[entry] = (count[entry] - discount) / total if total else 0.0
            freed += discount
        rest[bin] = freed / total if total else 1.0
