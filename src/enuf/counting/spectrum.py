"""Summaries of a level: the total of each bin, and the frequencies of frequencies."""

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges


def bin_totals(start: Integers, amounts: Array) -> Floats:
    """The sum of each bin's entries."""
    totals = np.empty(len(start) - 1)
    parallel_ranges(_sum_bins, len(totals), start, amounts, totals)
    return totals


def spectrum(count: Array, largest: int) -> Integers:
    """N_r, the number of entries seen r times, for r from 0 to `largest`. Fractions round up."""
    tallies: Integers = np.sum(parallel_ranges(_tally, len(count), count, largest), axis=0)
    return tallies[:-1]


@kernel
def _sum_bins(first: int, last: int, start: Integers, amounts: Array, totals: Floats) -> None:
    for bin in range(first, last):
        total = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += amounts[entry]
        totals[bin] = total


@kernel
def _tally(first: int, last: int, count: Array, largest: int) -> Integers:
    tallies = np.zeros(largest + 2, np.int64)
    for seen in count[first:last]:
        tallies[np.uint64(min(np.ceil(seen), largest + 1))] += 1
    return tallies
