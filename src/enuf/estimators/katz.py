"""Back-off with Good-Turing discounts (Katz, 1987)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import check_whole
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.counting.counts import Counts
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Shares

MAX_CUTOFF = 1000


@dataclass(frozen=True)
class Katz(Discounting, built_in=True):
    """A seen value keeps its discounted count. The others share the rest as the coarser bin does.

    A bin whose counts are all past the cut-off would free nothing, so it counts one more instance.
    What the coarsest level frees is shared by all values alike, as in the other estimators: the
    unseen ones alone might be just <unk>, which would then be the likeliest of words.
    """

    name = "katz"
    backs_off = True
    reads_coarser = True
    cutoff: int = 5
    """Larger counts are not discounted."""
    thresholds: tuple[int, ...] = ()
    """At each depth, values seen at most this often are backed off too."""

    def __post_init__(self) -> None:
        check_whole("cutoff", self.cutoff, 2, MAX_CUTOFF)

    @property
    def largest(self) -> int:
        return self.cutoff + 1

    def pruned(self, thresholds: Sequence[int]) -> Self:
        return replace(self, thresholds=tuple(thresholds))

    def split(self, start: Integers, count: Array, n: Integers, depth: int, values: int) -> Shares:
        """Here `own` is a kept entry's whole probability. `back_off` finishes the shares."""
        ratios, notice = _ratios(n, self.cutoff)
        threshold = self.thresholds[depth] if self.thresholds else 0
        kept, freed = np.empty(len(count)), np.empty(len(start) - 1)
        parallel_ranges(_keep, len(freed), start, count, ratios, threshold, values, kept, freed)
        return Shares(kept, freed, {"ratios": ratios[1:-1].tolist()}, notice)

    def shares(self, counts: Counts, depth: int) -> Shares:
        level = counts.levels[depth]
        if depth:  # what a bin keeps, its coarser bin keeps too
            coarser, kept = self.links(level), super().shares(counts, depth - 1)
            below = kept.own + kept.rest / counts.values if depth == 1 else kept.own
        else:
            coarser, below = np.zeros(level.entries, np.uint32), np.zeros(1)
        shares = super().shares(counts, depth)
        parallel_ranges(back_off, level.bins, level.start, shares.own, shares.rest, coarser, below)
        return shares


def _ratios(n: Integers, cutoff: int) -> tuple[Floats, str | None]:
    """The part d_r that each count from 0 keeps, then a 1 for the counts past the cut-off."""
    for k in range(cutoff, 1, -1):
        if n[1 : k + 2].all() and (k + 1) * n[k + 1] < n[1]:
            r = np.arange(1, k + 1)
            r_star = (r + 1) * n[r + 1] / n[r]
            past = (k + 1) * n[k + 1] / n[1]
            ratios = (r_star / r - past) / (1 - past)  # which frees N_1 in all
            if np.all((ratios > 0) & (ratios <= 1)):
                notice = f"the counts are too uneven for a cut-off of {cutoff}, so it is {k}"
                return np.array([0, *ratios, 1]), None if k == cutoff else notice
    notice = f"too little data for Good-Turing discounts, so counts up to {cutoff} give up 0.5"
    return np.array([0, *(1 - 0.5 / np.arange(1, cutoff + 1)), 1]), notice


@kernel
def _keep(
    first: int,
    last: int,
    start: Integers,
    count: Array,
    ratios: Floats,
    threshold: int,
    values: int,
    kept: Floats,
    freed: Floats,
) -> None:
    """The probability that each entry keeps, d_r * r / total, and what each bin then frees."""
    largest = len(ratios) - 1
    for bin in range(first, last):
        total = spare = 0.0
        keeping = 0
        for entry in range(start[bin], start[bin + 1]):
            seen = count[entry]
            kept[entry] = seen * ratios[np.uint64(min(np.ceil(seen), largest))] * (seen > threshold)
            total += kept[entry]
            spare += seen - kept[entry]
            keeping += kept[entry] > 0
        if keeping == values:  # there is no value to back off for
            spare = 0.0
        elif spare == 0:
            spare = 1.0
        scale = 1 / (total + spare)
        for entry in range(start[bin], start[bin + 1]):
            kept[entry] *= scale
        freed[bin] = spare * scale


@kernel
def back_off(
    first: int,
    last: int,
    start: Integers,
    own: Floats,
    rest: Floats,
    coarser: Integers,
    below: Floats,
) -> None:
    """Turn kept and freed probability into shares, in place.

    rest = freed / (what the coarser bin gives to the values that this one does not keep), and a
    kept entry's own share cancels what it would inherit.
    """
    for bin in range(first, last):
        others = 1.0
        for entry in range(start[bin], start[bin + 1]):
            prefetch(below, coarser[min(entry + AHEAD, len(coarser) - 1)])
            others -= below[coarser[entry]] * (own[entry] > 0)
        rest[bin] = rest[bin] / others if rest[bin] else 0.0
        for entry in range(start[bin], start[bin + 1]):
            own[entry] -= rest[bin] * below[coarser[entry]] * (own[entry] > 0)
