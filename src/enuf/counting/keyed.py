"""Counts from plain arrays: a program gives each instance a number for its bin, and a weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from enuf.base.arrays import MISSING, Array, Integers
from enuf.counting.counts import Counts, Level, Located
from enuf.counting.lookup import find_entries
from enuf.data.tables.arrow import ranks


@dataclass(frozen=True)
class Keyed:
    """A chain whose bins are named by any whole numbers. A negative key means no bin."""

    counts: Counts
    keys: list[Integers]
    """For each depth, the key of each bin, rising."""

    @classmethod
    def of(
        cls, keys: Sequence[Integers], value: Integers, values: int, weight: Array | float = 1.0
    ) -> Self:
        """`keys` has an array for each depth from 1, coarsest first. Depth 0 gets its one bin."""
        ranked = [ranks(each) for each in (np.zeros_like(value), *keys)]
        levels = [
            level_of(tally(bins, value, (max(len(known), 1), values), weight))
            for known, bins in ranked
        ]
        return cls(Counts(levels, values), [known for known, _ in ranked])

    def then(self, finer: "Keyed") -> Self:
        """With another chain's levels below these. The two may count different instances."""
        counts = Counts(self.counts.levels + finer.counts.levels[1:], self.counts.values)
        return type(self)(counts, self.keys + finer.keys[1:])

    def down_to(self, depth: int) -> Self:
        counts = Counts(self.counts.levels[: depth + 1], self.counts.values)
        return type(self)(counts, self.keys[: depth + 1])

    def bins(self, keys: Sequence[Integers]) -> list[Integers]:
        """The bin of each key at each depth, or MISSING."""
        found = []
        for known, wanted in zip(self.keys, (np.zeros_like(keys[0]), *keys), strict=True):
            place = np.searchsorted(known, wanted)
            found.append(np.where(np.append(known, MISSING - 1)[place] == wanted, place, MISSING))
        return found

    def locate(self, keys: Sequence[Integers], value: Integers | int) -> Located:
        bins, value = self.bins(keys), np.broadcast_to(value, keys[0].shape)
        entries = [
            find_entries(level, np.where(value < 0, MISSING, at), value.clip(0), self.counts.values)
            for level, at in zip(self.counts.levels, bins, strict=True)
        ]
        return Located(bins, entries)


def key_of(*parts: tuple[Integers, int]) -> Integers:
    """One key for several ids, each given with its range. MISSING if any id is."""
    key: Integers = np.zeros((), np.int64)
    for ids, size in parts:
        key = np.where((key < 0) | (ids < 0), MISSING, key * size + ids)
    return key


def tally(
    rows: Integers, columns: Integers, shape: tuple[int, int], weight: Array | float = 1.0
) -> Any:
    """A sparse matrix of summed weights. A pair with a MISSING id is left out."""
    rows, columns, weights = np.broadcast_arrays(rows, columns, np.asarray(weight, float))
    kept = (rows >= 0) & (columns >= 0) & (weights != 0)
    return csr_array((weights[kept], (rows[kept], columns[kept])), shape)


def level_of(matrix: Any) -> Level:
    """A sparse matrix as a level: a bin for each row, and a value for each column."""
    matrix = csr_array(matrix)
    matrix.sum_duplicates()
    return Level(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)
