"""Names for the kinds of array that pass between modules."""

import ctypes
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

MISSING = -1
"""Stands for a bin, entry or word that a look-up did not find."""


def offset_type(largest: int) -> type[np.integer[Any]]:
    """The narrowest type that holds every offset or count up to `largest`."""
    return np.uint32 if largest < 2**32 - 1 else np.int64


def offsets_of(lengths: Array) -> NDArray[np.int64]:
    """Where each of these pieces starts when they lie end to end, then where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spans_of(firsts: Integers, sizes: Integers) -> Integers:
    """range(first, first + size) for each, end to end."""
    offsets = offsets_of(sizes)
    return np.repeat(firsts - offsets[:-1], sizes) + np.arange(offsets[-1])


def frozen(array: Array) -> Array:
    """A read-only view. Kernels then compile once for arrays in memory and in mapped files."""
    view = array.view()
    view.flags.writeable = False
    return view


def release_freed_memory(job_size: int = sys.maxsize) -> None:
    """Between the stages of a large job, return what glibc hoards: a quarter of the peak."""
    if job_size > 1 << 22 and sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
