"""Held-out instances beside the counts of the others, on which free parameters are fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.base.arrays import Integers
from enuf.counting.counts import Counts, Instances, Located

HELD_OUT_SHARE = 0.1
_LEAST_DOCUMENTS = 10
BLOCKS = 40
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
        else split(training, 0.5 if two_way else HELD_OUT_SHARE, seed)
    )
    if not all(part.sizes.any() for part in parts):
        return []
    return [Trial.of(*pair) for pair in (parts, parts[::-1])[: 1 + two_way]]


def too_few(sizes: Integers) -> bool:
    """Whether documents of these sizes are too few, or too uneven, to be split or compared."""
    return bool(len(sizes) < _LEAST_DOCUMENTS or sizes.max() > sizes.sum() / 2)


def split(data: Instances, share: float, seed: int) -> tuple[Instances, Instances]:
    """Most of the documents, and about this share of them. Too few are first cut into blocks."""
    sizes = data.sizes
    if too_few(sizes):
        data = data.cut(max(int(sizes.sum()) // BLOCKS, 4))
        sizes = data.sizes
    order = np.random.default_rng(seed).permutation(len(sizes))
    held = 1 + np.abs(np.cumsum(sizes[order]) - share * sizes.sum()).argmin() if len(sizes) else 0
    return data.take(np.sort(order[held:])), data.take(np.sort(order[:held]))
