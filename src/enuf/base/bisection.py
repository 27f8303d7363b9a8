"""One look-up in a sorted range, for a kernel whose next step depends on the answer."""

import numpy as np

from enuf.base.arrays import MISSING, Integers
from enuf.base.kernel import inline


@inline
def bisect(keys: Integers, first: int, last: int, key: int) -> int:
    """The place of `key` in keys[first:last], or MISSING."""
    low, high = int(np.int64(first)), int(np.int64(last))
    while low < high:
        middle = (low + high) // 2
        if keys[middle] == key:
            return middle
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return MISSING
