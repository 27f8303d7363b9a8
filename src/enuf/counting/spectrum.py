"""Summaries of a level: the total of each bin, and the frequencies of frequencies."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges

_TALLIED = 1024  # few counts are larger, so those are sorted instead


@dataclass(frozen=True)
class Frequencies:
    """Frequencies of frequencies: n[i] entries were seen r[i] times. Both are positive."""

    r: Integers
    n: Integers
    unseen: float = 1.0
    """N_0, the number of possible entries that were not seen."""
    lone: int = 0
    """How many of the entries seen once are alone in their bin."""

    @classmethod
    def of(cls, count: Array) -> Self:
        small = spectrum(count, _TALLIED)
        r = np.flatnonzero(small[1:]) + 1
        large, n = np.unique(np.ceil(count[count > _TALLIED]).astype(np.int64), return_counts=True)
        return cls(np.append(r, large), np.append(small[r], n))

    @property
    def instances(self) -> float:
        return float(self.r.astype(float) @ self.n)

    def up_to(self, largest: int) -> Floats:
        """N_r for each r from 0 to `largest`."""
        small = self.r <= largest
        table = np.zeros(largest + 1)
        table[0], table[self.r[small]] = self.unseen, self.n[small]
        return table


def bin_totals(start: Integers, amounts: Array) -> Floats:
    """The sum of each bin's entries."""
    totals = np.empty(len(start) - 1)
    parallel_ranges(_sum_bins, len(totals), start, amounts, totals)
    return totals


def spectrum(count: Array, largest: int) -> Integers:
    """N_r, the number of entries seen r times, for r from 0 to `largest`. Fractions round up."""
    tallies: Integers = np.sum(parallel_ranges(_tally, len(count), count, largest), axis=0)
    return tallies[:-1]


def bin_spectra(start: Integers, count: Array, bins: Integers, largest: int) -> Floats:
    """Row 0 is the total of each of these bins, and row r its number of entries seen r times.

    The last row takes all larger counts too. A MISSING bin is empty.
    """
    distinct, place = np.unique(bins, return_inverse=True)
    spectra = np.zeros((largest + 1, len(distinct)))
    _tally_bins(start, count, distinct.astype(np.int64), spectra)
    return spectra[:, place.reshape(bins.shape)]


@kernel
def _sum_bins(first: int, last: int, start: Integers, amounts: Array, totals: Floats) -> None:
    """totals[bin] is the sum of its entries' amounts, for the bins first:last."""
    for bin in range(first, last):
        total = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += amounts[entry]
        totals[bin] = total


@kernel
def _tally(first: int, last: int, count: Array, largest: int) -> Integers:
    """Gives N_r of count[first:last] for each r up to `largest`, then one for all larger."""
    tallies = np.zeros(largest + 2, np.int64)
    for seen in count[first:last]:
        tallies[np.uint64(min(np.ceil(seen), largest + 1))] += 1
    return tallies


@kernel
def _tally_bins(start: Integers, count: Array, bins: Integers, spectra: Floats) -> None:
    """Column i gets the total of bins[i], then its N_1, N_2 and so on, the last for all larger."""
    for i, bin in enumerate(bins):
        if bin != MISSING:
            for seen in count[start[bin] : start[bin + 1]]:
                spectra[0, i] += seen
                spectra[np.uint64(min(np.ceil(seen), len(spectra) - 1)), i] += seen > 0
