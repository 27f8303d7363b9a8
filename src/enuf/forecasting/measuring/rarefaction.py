"""How often a new document brings something unseen: exact at every size, with no training."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Floats, Integers, offset_type, offsets_of
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.results import Frequency

_FRACTIONS = 2.0 ** (np.arange(-10, 1) / 2)


@dataclass(frozen=True)
class Rarefaction:
    """Types (words, n-grams or bins) by the number of documents that they occur in."""

    documents: int
    spread: Integers
    """Each number of documents that some type occurs in, rising."""
    types: Floats
    """How many types occur in that many documents."""
    instances: Floats
    """How many instances those types have."""
    noise: float
    """The standard error of the unseen rate."""
    across: float
    """The unseen rate from one half of the input to the other."""

    def unseen(self) -> Curve:
        """The share of a new document's instances whose type is in none of k other documents."""
        kept = self._sizes(self.documents - 1)
        rates = [self.instances @ _absent(self.spread - 1, self.documents - 1, k) for k in kept]
        total = self.instances.sum()
        return Curve(kept * total / self.documents, np.array(rates) / total, self.noise)

    def seen(self) -> Curve:
        """The number of types expected in k documents."""
        kept = self._sizes(self.documents)
        types = [self.types @ (1 - _absent(self.spread, self.documents, k)) for k in kept]
        return Curve(kept * self.instances.sum() / self.documents, np.array(types), 0.0)

    @staticmethod
    def _sizes(most: int) -> Integers:
        few = np.arange(1, most + 1) if most < 12 else np.ceil(most * _FRACTIONS)
        return np.unique(few.astype(np.int64))


def rarefy(types: Integers, sizes: Integers) -> Rarefaction:
    """`types` has each instance's type, in document order. A negative type is always seen."""
    return rarefy_pieces([types], int(types.max(initial=0)) + 1, sizes)


def rarefy_pieces(pieces: Iterable[Integers], kinds: int, sizes: Integers) -> Rarefaction:
    """The same, for types that come a piece at a time and are all below `kinds`."""
    offsets, total = offsets_of(sizes), 0
    tally = np.zeros((kinds, 4), offset_type(offsets[-1]))
    for types in pieces:
        _tally(types, np.clip(offsets - total, 0, len(types)), tally)
        total += len(types)
    spread, counts, first, last = tally.T
    by_types = np.bincount(spread, minlength=len(sizes) + 1).astype(float)
    by_instances = np.bincount(spread, counts, len(sizes) + 1).astype(float)
    by_types[0], by_instances[-1] = 0, by_instances[-1] + total - counts.sum()
    found = np.flatnonzero(by_instances)

    alone = spread == 1
    novel = np.bincount(last[alone] - 1, counts[alone], len(sizes))
    deviations = (novel - sizes * novel.sum() / total) / total
    noise = float(np.sqrt(deviations @ deviations * len(sizes) / max(len(sizes) - 1, 1)))
    half = len(sizes) // 2
    across = float(counts[(last <= half) | (first > half)].sum() / total)
    return Rarefaction(len(sizes), found, by_types[found], by_instances[found], noise, across)


def spectrum_of(counts: Array) -> tuple[Frequency, ...]:
    """The frequencies of these frequencies, in classes 1, 2, 3-4, 5-8 and so on."""
    counts = counts[counts > 0]
    classes = np.frexp(np.ceil(counts) - 1)[1]
    types, instances = np.bincount(classes), np.bincount(classes, counts)
    return tuple(
        Frequency(2**power // 2 + 1, 2**power, int(types[power]), float(share))
        for power, share in enumerate(instances / max(instances.sum(), 1))
    )


def _absent(spread: Integers, documents: int, kept: int) -> Floats:
    """The chance that `kept` of the documents include none of `spread` given ones."""
    before = np.arange(spread.max())
    misses = np.clip(1 - kept / np.maximum(documents - before, 1), 0, 1)
    chances: Floats = np.concatenate([[1.0], np.cumprod(misses)])[spread]
    return chances


@kernel
def _tally(types: Integers, offsets: Integers, tally: Integers) -> None:
    """For each type: its documents, its instances, and its first and last documents from 1."""
    cells = tally.reshape(-1)
    for document in range(1, len(offsets)):
        for place in range(offsets[document - 1], offsets[document]):
            prefetch(cells, 4 * types[min(place + AHEAD, len(types) - 1)])
            kind = types[place]
            if kind >= 0:
                tally[kind, 0] += tally[kind, 3] != document
                tally[kind, 1] += 1
                tally[kind, 2] = tally[kind, 2] or document
                tally[kind, 3] = document
