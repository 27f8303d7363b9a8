"""Steps on index arrays that counting, the ARPA reader and merging share."""

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges


def taken(source: Array, index: Integers) -> Array:
    """source[index], on threads. Types of one width share a compiled kernel."""
    out, bits = np.empty(len(index), source.dtype), f"u{source.itemsize}"
    parallel_ranges(_take, len(index), source.view(bits), index, out.view(bits))
    return out


@kernel
def _take(first: int, last: int, source: Array, index: Integers, out: Array) -> None:
    """out[i] = source[index[i]], for i in first:last."""
    for i in range(first, last):
        prefetch(source, index[np.uint64(min(i + AHEAD, last - 1))])
        out[np.uint64(i)] = source[index[np.uint64(i)]]


@kernel
def close_gaps(start: Integers) -> None:
    """A bin that got no entries ends where the one before it did."""
    end = start[0]
    for bin in range(len(start)):
        end = max(end, start[bin])
        start[bin] = end


def owners(start: Integers, chunk: slice | None = None) -> Integers:
    """For each entry, or each of a chunk, the number of the range that holds it. start[0] is 0."""
    begin, end = (0, int(start[-1])) if chunk is None else (chunk.start, chunk.stop)
    first, last = start.searchsorted(np.array([begin, end], start.dtype), "right")
    edges, size = start[first:last].astype(np.intp) - begin, end - begin
    found: Integers = first - 1 + np.bincount(edges, minlength=size + 1)[:size].cumsum()
    return found
