"""The one table of counts that every estimator and forecast reads."""

from dataclasses import dataclass
from typing import Protocol

from enuf.base.arrays import Array, Ids, Integers
from enuf.data.documents import InDocuments


@dataclass(frozen=True)
class Level:
    """The (bin, value) entries of one level, sorted by bin and then by value.

    A bin may have no entries, and an entry may have a count of zero.
    """

    start: Integers
    """The entries of bin b are start[b]:start[b + 1]."""
    value: Ids
    count: Array
    """Whole numbers, or floats where an ambiguous instance is shared between bins."""
    coarser: Integers | None = None
    """In a nested chain, the entry for the same value one level coarser."""

    @property
    def bins(self) -> int:
        return len(self.start) - 1

    @property
    def entries(self) -> int:
        return len(self.value)


@dataclass(frozen=True)
class Counts:
    """A chain of levels. A level's depth is its place in the list: 0 is the coarsest.

    In an n-gram chain, depth d holds the n-grams of order d + 1, and its bins are the entries
    of depth d - 1. Depth 0 has one bin, with an entry for each word id.
    """

    levels: list[Level]
    values: int
    """How many values there can be. Below the coarsest level, each has probability 1 / values."""

    @property
    def nested(self) -> bool:
        return all(level.coarser is not None for level in self.levels[1:])


@dataclass(frozen=True)
class Located:
    """Where some instances fall in one Counts: for each depth, an array with a place for each.

    A level that pools several bin sets has one row a set: its arrays are (sets, instances).
    """

    bins: list[Integers]
    """MISSING where the instance has no bin at that level."""
    entries: list[Integers]
    """MISSING where the bin has no entry for the instance's value."""


class Instances(InDocuments, Protocol):
    """Instances in whole documents, with their chain: text, or labelled rows.

    A subset keeps the ids of the whole, so one subset can be located in another's counts.
    """

    def count(self) -> Counts: ...

    def locate(self, counts: Counts) -> Located:
        """Where each instance falls, in document order."""
