"""Absolute discounting of one level: the step that Kneser-Ney and its kin share."""

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges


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
