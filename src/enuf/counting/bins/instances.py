"""Labelled rows as Instances: each row carries its own bins, in a chain that need not nest."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers, offsets_of
from enuf.base.kernel import kernel
from enuf.counting.counts import Counts, Level, Located
from enuf.counting.lookup import find_entries
from enuf.data.documents import Documents
from enuf.data.tables.arrow import ranks


class History(NamedTuple):
    """How to finish the bins that depend on earlier labels, once those are predicted.

    A step takes a slot's bin so far and one earlier label's symbol, and finds
    bin * radix + symbol among its keys. The place of that key is the new bin.
    """

    stems: Integers
    """Like Placed.bins, but before any step."""
    steps: Integers
    """A row for each step: slot, rows back, radix, first key, last key."""
    symbols: Integers
    """By step and label. Symbol 0 stands before the start of a sentence."""
    keys: Integers


@dataclass(frozen=True)
class Placed:
    """Every row of a table in its bins.

    A row has a slot for each bin that it can fall in: one for each bin set, or several where a
    set has an ambiguous class or a window. Slot 0 is the one bin of depth 0.
    """

    value: Integers
    """MISSING where a row has no label, or one that training never saw."""
    values: int
    bins: Integers
    """By slot and row: the bin within the slot's bin set, or MISSING."""
    weights: Floats | None
    """By slot and row, where an ambiguous instance is shared between bins."""
    first_bin: Integers
    """With all bins numbered in one run, where each slot's begin; then the number of bins."""
    first_slot: Integers
    """Where each depth's slots begin; then the number of slots."""
    position: Integers | None
    """Each row's place in its sentence, where rows form sequences."""
    history: History

    def slots(self, depth: int) -> slice:
        return slice(self.first_slot[depth], self.first_slot[depth + 1])

    def level_bins(self, depth: int, rows: Integers | slice) -> Integers:
        """By slot and row: the bin within the level."""
        bins, first = self.bins[self.slots(depth), rows], self.first_bin[self.slots(depth)]
        return np.where(bins < 0, MISSING, bins + (first - first[0]).astype(bins.dtype)[:, None])

    @cached_property
    def finest(self) -> Integers:
        """The finest depth at which each row has a bin. A missing indicator makes it coarser."""
        finest = np.zeros(len(self.value), np.int16)
        for depth in range(1, len(self.first_slot) - 1):
            finest[(self.bins[self.slots(depth)] >= 0).any(axis=0)] = depth
        return finest

    @cached_property
    def layout(self) -> tuple[list[Level], Integers]:
        """Levels with every entry of the table and no counts yet, and each slot's entry in them.

        All subsets share these entries, so that to count one is only to tally its rows.
        """
        levels: list[Level] = []
        entries = np.empty_like(self.bins)
        for depth, bins in enumerate(np.diff(self.first_bin[self.first_slot])):
            keys = self.level_bins(depth, slice(None)).astype(np.int64)
            keys *= self.values
            keys += self.value
            keys[:, self.value < 0] = MISSING
            keys, entries[self.slots(depth)] = ranks(keys)
            start = offsets_of(np.bincount(keys // self.values, minlength=bins))
            value = (keys % self.values).astype(np.uint32)
            levels.append(Level(start, value, value[:0], self._links(entries, depth, len(keys))))
        return levels, entries

    def _links(self, entries: Integers, depth: int, size: int) -> Integers | None:
        """Each entry's entry one level coarser, if its rows all agree on one."""
        if depth == 0 or self.first_slot[depth + 1] != depth + 1:
            return None
        fine, coarse = entries[depth], entries[depth - 1]
        bins, coarse_bins = self.bins[depth], self.bins[depth - 1]
        parent = np.empty(self.first_bin[depth + 1] - self.first_bin[depth] + 1, bins.dtype)
        parent[bins] = coarse_bins
        if ((bins >= 0) & ((parent[bins] != coarse_bins) | (coarse_bins < 0))).any():
            return None
        links = np.empty(size + 1, np.uint32)  # MISSING writes to the spare place at the end
        links[fine] = coarse
        return links[:-1]


@dataclass(frozen=True, kw_only=True)
class LabelledInstances(Documents):
    """Some of the placed rows, in their documents."""

    placed: Placed

    @property
    def value(self) -> Integers:
        return self.placed.value[self.rows]

    def count(self) -> Counts:
        (layout, entries), weights = self.placed.layout, self.placed.weights
        levels = []
        for depth, level in enumerate(layout):
            count = np.zeros(level.entries, np.uint32 if weights is None else np.float64)
            slots = self.placed.slots(depth)
            _tally(self.rows, entries[slots], None if weights is None else weights[slots], count)
            levels.append(replace(level, count=count))
        return Counts(levels, self.placed.values)

    def locate(self, counts: Counts) -> Located:
        located, value = Located([], []), self.value
        for depth, level in enumerate(counts.levels):
            bins = self.placed.level_bins(depth, self.rows)
            known = np.where(value < 0, MISSING, bins).ravel()
            entries = find_entries(level, known, np.tile(value.clip(0), len(bins)), counts.values)
            shape = bins.shape[len(bins) == 1 :]
            located.bins.append(bins.reshape(shape))
            located.entries.append(entries.reshape(shape))
        return located


def level_of(bins: Integers, value: Integers, values: int) -> Level:
    """The counts of instances that each have one bin and a value."""
    keys, entries = ranks(bins * np.int64(values) + value)
    start = offsets_of(np.bincount(keys // values))
    return Level(start, (keys % values).astype(np.uint32), np.bincount(entries))


@kernel
def _tally(rows: Integers, entries: Integers, weights: Floats | None, count: Array) -> None:
    """Add each row's weight, or 1, to the count of its entry in each slot."""
    for slot in range(len(entries)):
        for row in rows:
            if entries[slot, row] >= 0:
                count[entries[slot, row]] += 1 if weights is None else weights[slot, row]
