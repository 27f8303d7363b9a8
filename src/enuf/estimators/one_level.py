"""Estimators that look at nothing but a count r, and replace it by an adjusted count r*."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_ranges
from enuf.counting.counts import Counts
from enuf.counting.spectrum import Frequencies
from enuf.estimators.estimator import Estimator, Shares


class Adjusted(NamedTuple):
    table: Floats
    """r* for r = 0, 1, 2... It is linear between whole counts, and past the last two."""
    notice: str | None = None

    def at(self, r: Array) -> Floats:
        below = np.minimum(r, len(self.table) - 2).astype(np.int64)
        return self.table[below] + (r - below) * np.diff(self.table)[below]


@dataclass(frozen=True)
class OneLevel(Estimator, built_in=True):
    """p = r* / (the sum of r* over all values of the bin). An empty bin is uniform."""

    reads_coarser: ClassVar[bool] = False
    thresholds: tuple[int, ...] = field(default=(), kw_only=True)
    """At each depth, values seen at most this often share alike with the unseen ones."""

    @abstractmethod
    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        """r* for a level with these frequencies of frequencies."""

    def pruned(self, thresholds: Sequence[int]) -> Self:
        return replace(self, thresholds=tuple(thresholds))

    def shares(self, counts: Counts, depth: int) -> Shares:
        level = counts.levels[depth]
        own, rest = np.zeros(level.entries), np.ones(level.bins)
        bins, count, frequencies = last_bins(counts, depth)
        if not len(bins):
            return Shares(own, rest)
        table, notice = self.adjusted(frequencies, depth)
        if not depth and frequencies.unseen and table[0] > table[1]:
            # So few values are unseen that each would outweigh a seen one: all share their part.
            table = np.append(0, table[1:]) + table[0] * frequencies.unseen / counts.values
        threshold = self.thresholds[depth] if self.thresholds else 0
        arrays = bins, level.start, count, table, own, rest
        parallel_ranges(_normalise, len(bins), *arrays, threshold, counts.values)
        return Shares(own, rest, {"r_star": table[:11].tolist()}, notice)


def last_bins(counts: Counts, depth: int) -> tuple[Integers, Array, Frequencies]:
    """The bins with data that no finer bin refines; the level's counts in just those; their N_r.

    For n-grams these are the top order, and below it the contexts that start with <s>.
    """
    level = counts.levels[depth]
    count = level.count
    if depth + 1 < len(counts.levels):
        count, finer = np.zeros(level.entries, count.dtype), counts.levels[depth + 1]
        if finer.coarser is not None:
            refined = np.zeros(level.entries, np.bool_)
            parallel_ranges(_mark, finer.entries, finer.count, finer.coarser, refined)
            parallel_ranges(_copy_unrefined, level.bins, level.start, level.count, refined, count)
    sizes = np.empty(level.bins, np.uint8)
    parallel_ranges(_sizes, level.bins, level.start, count, sizes)
    bins, frequencies = np.flatnonzero(sizes != 0), Frequencies.of(count)
    unseen = float(len(bins) * counts.values - int(frequencies.n.sum()))
    lone = int(np.count_nonzero(sizes == 1))
    return bins, count, replace(frequencies, unseen=unseen, lone=lone)


@kernel
def _mark(first: int, last: int, count: Array, coarser: Integers, refined: Array) -> None:
    """Mark the coarser entry of each entry in first:last that has a count."""
    for entry in range(np.uint64(first), np.uint64(last)):
        if count[entry] > 0:
            refined[coarser[entry]] = True


@kernel
def _copy_unrefined(
    first: int, last: int, start: Integers, count: Array, refined: Array, out: Array
) -> None:
    """Copy the counts of the bins first:last in which no entry is marked as refined."""
    for bin in range(np.uint64(first), np.uint64(last)):
        entry, end = start[bin], start[bin + np.uint64(1)]
        while entry < end and not refined[entry]:
            entry += np.uint32(1)
        if entry == end:
            for entry in range(start[bin], end):
                out[entry] = count[entry]


@kernel
def _sizes(first: int, last: int, start: Integers, count: Array, sizes: Array) -> None:
    """Whether each bin holds no instance, one, or more."""
    for bin in range(first, last):
        total = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += np.ceil(count[entry])
            if total > 1:
                break
        sizes[bin] = min(total, 2)


@inline
def _r_star(table: Floats, r: float) -> float:
    """The table at r: straight between its rows, and straight on past its last."""
    below = np.uint64(min(r, len(table) - 2))
    return table[below] + (r - below) * (table[below + np.uint64(1)] - table[below])  # type: ignore[no-any-return]


@kernel
def _normalise(
    first: int,
    last: int,
    bins: Integers,
    start: Integers,
    count: Array,
    table: Floats,
    own: Floats,
    rest: Floats,
    threshold: int,
    values: int,
) -> None:
    """Every value inherits `floor` from the uniform level, and a kept entry owns the difference."""
    for bin in bins[first:last]:
        total = dropped = 0.0
        others = values
        for entry in range(start[bin], start[bin + 1]):
            own[entry] = _r_star(table, count[entry])
            kept = count[entry] > threshold
            total += own[entry] * kept
            dropped += (own[entry] - table[0]) * (not kept)
            others -= kept
        floor = table[0] + dropped / others if others else 0.0
        scale = 1 / (total + floor * others)
        for entry in range(start[bin], start[bin + 1]):
            own[entry] = (own[entry] - floor) * scale * (count[entry] > threshold)
        rest[bin] = floor * values * scale
