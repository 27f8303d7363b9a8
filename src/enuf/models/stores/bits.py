"""Reading numbers from a file's bytes. A read that would fall outside is moved inside.

So a damaged offset or pointer can give a wrong number, but never a read out of bounds, and a large
file need not be read through before it is used. `data` has at least eight bytes.
"""

from typing import Any

import numpy as np

from enuf.base.arrays import Bytes
from enuf.base.intrinsics import load8
from enuf.base.kernel import inline

SIGN = 1 << 31


@inline
def eight_at(data: Bytes, at: int) -> Any:
    """The unsigned number in the eight bytes from `at`."""
    return load8(data, min(np.uint64(at), np.uint64(len(data) - 8)))


@inline
def four_at(data: Bytes, at: int) -> Any:
    """The unsigned number in the four bytes from `at`, which may be the last."""
    return np.int64(eight_at(data, at - 4) >> np.uint64(32))


@inline
def lowest(bits: Any, width: int) -> Any:
    """The lowest `width` of these unsigned bits, up to 63."""
    return bits & (np.uint64(1) << np.uint64(width & 63)) - np.uint64(1)


@inline
def bits_at(data: Bytes, bit: int, width: int) -> Any:
    """The number in up to 57 bits from this one, the least significant first."""
    return np.int64(lowest(eight_at(data, bit >> 3) >> np.uint64(bit & 7), width))


@inline
def as_float(bits: int) -> Any:
    """The 32-bit float that has these bits."""
    return np.uint32(bits).view(np.float32)


@inline
def or_zero(log10: Any, zero: float) -> Any:
    """A stored log10, with `zero` for minus infinity."""
    return log10 if log10 > -np.inf else np.float32(zero)
