"""Held-out instances beside the counts of the others, on which free parameters are fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.counting.counts import Counts, Instances, Located
from enuf.data.folds import hold_out

HELD_OUT_SHARE = 0.1
_SAMPLE = 100_000  # settles a few dozen parameters


@dataclass(frozen=True)
class Trial:
    counts: Counts
    located: Located
    """Where the held-out instances fall in the counts."""

    @classmethod
    def of(cls, training: Instances, held_out: Instances) -> Self:
        counts = training.count()
        return cls(counts, held_out.locate(counts))

    @property
    def instances(self) -> int:
        """How many are held out."""
        return int(self.located.bins[0].shape[-1])

    def coarsest(self, levels: int) -> Self:
        """The trial of a shorter chain, such as the n-grams of a lower order."""
        located = Located(self.located.bins[:levels], self.located.entries[:levels])
        return type(self)(Counts(self.counts.levels[:levels], self.counts.values), located)

    def sample(self) -> Located:
        """Few enough held-out instances to pass over many times, with a row for each bin set."""
        size = min(self.instances, _SAMPLE)
        chosen = np.arange(size) * self.instances // size
        bins, entries = (
            [np.atleast_2d(places)[:, chosen] for places in side]
            for side in (self.located.bins, self.located.entries)
        )
        return Located(bins, entries)


def make_trials(
    training: Instances, held_out: Instances | None, seed: int, *, two_way: bool
) -> list[Trial]:
    """One trial, or one each way. There is none if the data is too small to split."""
    parts = (
        (training, held_out)
        if held_out is not None
        else hold_out(training, 0.5 if two_way else HELD_OUT_SHARE, seed)
    )
    if not all(part.sizes.any() for part in parts):
        return []
    return [Trial.of(*pair) for pair in (parts, parts[::-1])[: 1 + two_way]]
