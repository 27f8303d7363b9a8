"""r* = T_r / N_r, where T_r is how often the entries seen r times turn up in other data.

The other data is held out (Jelinek and Mercer, 1985), each half in turn, or each instance in turn.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.errors import check_whole
from enuf.counting.spectrum import Frequencies
from enuf.estimators.evaluate import gather
from enuf.estimators.good_turing import renormalised
from enuf.estimators.katz import MAX_CUTOFF
from enuf.estimators.one_level import Adjusted, OneLevel, last_bins
from enuf.estimators.tuning import Trial


class Tally(NamedTuple):
    """For each r up to the cut-off, and then for all larger counts together."""

    trained: Floats
    """r N_r, the training instances. Place 0 has their sum."""
    held: Floats
    """T_r, scaled to as much data as the training had."""

    @classmethod
    def of(cls, frequencies: Frequencies, held: Array) -> Self:
        classes = np.minimum(frequencies.r, len(held) - 1)
        trained = np.bincount(classes, frequencies.r * frequencies.n.astype(float), len(held))
        return cls(np.append(frequencies.instances, trained[1:]), held)

    def adjusted(self, frequencies: Frequencies) -> Adjusted:
        """From the first r that lacks evidence, counts are pooled and scaled by one factor."""
        trained, held = self
        if not held[1:].any() or not held[0]:
            notice = "too little data to compare with, so counts are only scaled"
            return renormalised(np.arange(3.0), frequencies, notice if frequencies.unseen else None)
        k = int(np.cumprod((trained * held)[1:-1] > 0).sum())
        pooled = held[k + 1 :].sum() / trained[k + 1 :].sum() if held[k + 1 :].any() else 1.0
        table = np.arange(k + 3.0) * np.concatenate(
            [(held / np.maximum(trained, 1))[: k + 1], [pooled] * 2]
        )
        table[0] = held[0] / trained[0] * frequencies.instances / max(frequencies.unseen, 1)
        return Adjusted(table)


@dataclass(frozen=True)
class LeaveOneOut(OneLevel, built_in=True):
    """An instance of an entry seen r + 1 times is, to the others, of one seen r times."""

    name = "leave-one-out"
    cutoff: int = 10
    """Larger counts are too few to have an r* each, and share one factor."""

    def __post_init__(self) -> None:
        check_whole("cutoff", self.cutoff, 1, MAX_CUTOFF)

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        classes = np.minimum(frequencies.r - 1, self.cutoff + 1)
        held = np.bincount(classes, frequencies.r * frequencies.n.astype(float), self.cutoff + 2)
        held[0] -= frequencies.lone  # these leave an empty bin, which is uniform
        return Tally.of(frequencies, held).adjusted(frequencies)


@dataclass(frozen=True)
class HeldOut(LeaveOneOut, built_in=True):
    name = "held-out"
    tallies: tuple[Tally, ...] | None = field(default=None, repr=False, compare=False)

    @property
    def needs_held_out(self) -> bool:
        return self.tallies is None

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        if self.tallies is not None:
            return self.tallies[depth].adjusted(frequencies)
        notice = "nothing is held out, so each instance is left out in turn"
        return super().adjusted(frequencies, depth)._replace(notice=notice)

    def fitted(self, *trials: Trial) -> Self:
        tallies = [
            Tally(*np.sum([self.tally(trial, depth) for trial in trials], axis=0))
            for depth in range(len(trials[0].counts.levels))
        ]
        return replace(self, tallies=tuple(tallies))

    def tally(self, trial: Trial, depth: int) -> Tally:
        counts, located = trial.counts, trial.located
        bins, count, frequencies = last_bins(counts, depth)
        has_data = np.zeros(counts.levels[depth].bins, np.bool_)
        has_data[bins] = True
        reached = gather(has_data, located.bins[depth], False)
        r = np.ceil(gather(count, located.entries[depth][reached], 0)).astype(np.int64)
        held = np.bincount(np.minimum(r, self.cutoff + 1), minlength=self.cutoff + 2)
        return Tally.of(frequencies, held * (counts.levels[0].count.sum() / trial.instances))


@dataclass(frozen=True)
class Deleted(HeldOut, built_in=True):
    """Two-way deleted estimation: r* = (T_r of both halves) / (N_r of both halves)."""

    name = "deleted"
    two_way = True
