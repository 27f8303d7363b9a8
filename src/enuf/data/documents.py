"""Documents: the units that are held out whole, so that a test never meets its own training."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from enuf.base.arrays import Array, Integers, offsets_of, spans_of


class InDocuments(Protocol):
    """Any data that can be split: `Documents` of rows, or a text in memory or on disk."""

    @property
    def sizes(self) -> Integers:
        """The number of instances in each document."""

    def take(self, documents: Integers) -> Self:
        """These documents, in this order."""

    def cut(self, most: int) -> Self:
        """The same instances, with long documents cut into contiguous blocks of about `most`."""


@dataclass(frozen=True)
class Documents:
    """Row numbers, document after document."""

    rows: Integers
    offsets: Integers | None = None
    """Where each document starts in `rows`, then the end. None where each row is a document."""
    position: Integers | None = None
    """By row number, each row's place in its sentence, where rows form sequences."""

    @classmethod
    def of_groups(cls, group: Integers) -> Self:
        """Rows with the same number, from 0, form a document."""
        return cls(np.argsort(group, kind="stable"), np.unique(offsets_of(np.bincount(group))))

    @property
    def sizes(self) -> Integers:
        if self.offsets is None:
            return np.broadcast_to(np.int64(1), len(self.rows))
        return np.diff(self.offsets)

    def take(self, documents: Integers) -> Self:
        if self.offsets is None:
            return replace(self, rows=self.rows[documents])
        first = self.offsets[:-1][documents]
        sizes = self.offsets[1:][documents] - first
        return replace(self, rows=self.rows[spans_of(first, sizes)], offsets=offsets_of(sizes))

    def of_rows(self, rows: Integers) -> Self:
        """The same documents, where their rows were only places among these."""
        return replace(self, rows=rows[self.rows])

    def cut(self, most: int, whole: int = 0) -> Self:
        """Blocks end with a sentence, unless it is longer than both a block and `whole`."""
        if self.offsets is None:
            return self
        within = np.arange(len(self.rows)) - np.repeat(self.offsets[:-1], self.sizes)
        if self.position is not None:
            within = np.maximum(within - self.position[self.rows] % max(most, whole), 0)
        starts = np.flatnonzero(np.diff(within // most) > 0) + 1
        return replace(self, offsets=np.union1d(self.offsets, starts))


def positions(opens: Array) -> Integers:
    """Each row's place in its sentence, from whether each row opens one."""
    rows = np.arange(len(opens), dtype=np.int32)
    return rows - np.maximum.accumulate(np.where(opens, rows, 0))
