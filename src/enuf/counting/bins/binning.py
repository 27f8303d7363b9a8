"""From a table's rows to their bins, by a chain of indicators."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from enuf.base.arrays import MISSING, Floats, Integers, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.base.work import report
from enuf.counting.bins.arrangement import Arrangement
from enuf.counting.bins.chain import BinSet, Chain, Indicator
from enuf.counting.bins.instances import History, LabelledInstances, Placed
from enuf.counting.bins.transforms import ClassMap, refuse_unused_maps, transform
from enuf.data.tables.arrow import Texts, pc, places_in, ranks
from enuf.data.tables.classes import class_places
from enuf.data.tables.table import Column, Table, translate

MOST_CELLS = 1 << 28
"""Rows times slots. A window or an ambiguous class gives each row many slots."""


class _Slots(NamedTuple):
    """Symbols or bins by slot and row, and their weights unless all are 1."""

    ids: Integers
    weights: Floats | None = None


@dataclass(frozen=True)
class Binning:
    """A chain, with the names and numbers that the first table gave to its bins."""

    chain: Chain
    labels: Texts
    group: str | None = None
    maps: Mapping[str, ClassMap] = field(default_factory=dict)
    symbols: dict[Indicator, Texts] = field(default_factory=dict)
    """The texts that each indicator took. Their symbols count from 1: 0 is a sentence's edge."""
    keys: dict[BinSet, Integers] = field(default_factory=dict)
    """A bin is the place of (its bin without the last indicator) * radix + symbol in these."""
    marks: dict[str, str] = field(default_factory=dict)
    """The decimal mark of each column that is cut into steps, as a few new rows may not show it."""

    @classmethod
    def of(
        cls,
        table: Table,
        label: str,
        bins: Any,
        *,
        group: str | None = None,
        classes: Any = None,
        encoding: str = "utf-8",
    ) -> Self:
        """`bins` is a chain, or is as `Chain.parse` takes it."""
        label, group = table.find(label), group if group is None else table.find(group)
        if group == label:
            raise UsageError("--group cannot be the label, or each test would have an unseen one")
        labels = table.labels(label).values
        if not len(labels):
            raise DataError(f"{table.name}: no row has a label in column {label!r}")
        chain = (
            bins if isinstance(bins, Chain) else Chain.parse(label, bins, table.names, table.find)
        )
        classes = classes or {}
        if not isinstance(classes, Mapping):
            raise UsageError("give each class map a name for the bins to use: --classes NAME=FILE")
        used = {name for indicator in chain.indicators for name in indicator.transforms}
        maps = {name: ClassMap.of(classes[name], encoding) for name in classes if name in used}
        return cls(chain, labels, group, maps)

    def instances(self, table: Table) -> LabelledInstances:
        """The rows that have a label. The first table placed is the one that defines the bins."""
        arrangement = self.arrange(table)
        labelled = table.labels(self.chain.label).ids[arrangement.order] >= 0
        rows = np.flatnonzero(labelled).astype(np.int32)
        placed = self.place(table, arrangement)
        return LabelledInstances(rows, arrangement.offsets(rows), placed.position, placed=placed)

    def values(self, table: Table) -> Integers:
        """Each row's value: MISSING if it has no label, or one that the first table lacked."""
        column = table.labels(self.chain.label)
        return translate(column.ids, class_places(self.labels, column.values))

    def arrange(self, table: Table) -> Arrangement:
        needed = self.chain.reads_neighbours or not self.keys or self.group in table.names
        return Arrangement.of(table, self.group if needed else None, self.chain.reads_neighbours)

    def place(self, table: Table, arrangement: Arrangement, labelled: bool = True) -> Placed:
        """Every row's bins, in the arrangement's order. Unless `labelled`, no label is read."""
        report("finding the bins")
        value: Integers = np.full(table.rows, MISSING, np.int32)
        if labelled:
            value = self.values(table)[arrangement.order]
        read = {}
        for indicator in self.chain.indicators:
            if indicator.column == self.chain.label:
                column = Column(value, self.labels)
            else:
                column = table.column(indicator.column)
                column = Column(column.ids[arrangement.order], column.values)
            read[indicator] = self._read(
                indicator, column, arrangement, self._mark(indicator, table)
            )

        sets = self.bin_sets
        widths = [np.prod([len(read[each].ids) for each in it], dtype=float) for it in sets]
        _check_size(sum(widths), table.rows)
        made: dict[BinSet, _Slots] = {(): _Slots(np.zeros((1, table.rows), np.int32))}
        for part in self.parts:
            made[part] = self._extend(part, made[part[:-1]], read[part[-1]])

        slots = [made[bin_set] for bin_set in sets]
        first_slot = offsets_of(np.array(widths, np.int64))
        first_bin = offsets_of(np.array([len(self.keys[it]) if it else 1 for it in sets]))
        bins, weights = np.concatenate([each.ids for each in slots]), None
        if any(each.weights is not None for each in slots):
            weights = np.concatenate([_weights(each) for each in slots])
        return Placed(
            value,
            len(self.labels),
            bins,
            weights,
            np.repeat(first_bin, [*np.diff(first_slot), 1]),
            first_slot[offsets_of(np.array([len(level) for level in self.chain.levels]))],
            arrangement.position(),
            self._history(sets, made, bins, first_slot),
        )

    @property
    def bin_sets(self) -> list[BinSet]:
        """Those of all levels, coarsest first. Earlier labels go last, as they are known last."""
        return [
            tuple(sorted(bin_set, key=lambda each: each.column == self.chain.label))
            for level in self.chain.levels
            for bin_set in level
        ]

    @property
    def parts(self) -> list[BinSet]:
        """The beginnings of the bin sets, which sets share. Each comes after its own."""
        parts = (each[: size + 1] for each in self.bin_sets for size in range(len(each)))
        return list(dict.fromkeys(parts))

    def _mark(self, indicator: Indicator, table: Table) -> str:
        name, steps = indicator.column, any(it.startswith("step") for it in indicator.transforms)
        if not steps or name == self.chain.label:
            return "."
        mark = table.decimal_mark(name, self.marks.get(name))
        self.marks.setdefault(name, mark)
        return mark

    def _read(
        self, indicator: Indicator, column: Column, arrangement: Arrangement, mark: str
    ) -> _Slots:
        """An indicator's symbols for each row."""
        by_cell = self._symbols(indicator, column.values, mark)
        offsets = [indicator.first]
        if indicator.is_window:
            offsets = [offset for offset in range(indicator.first, indicator.last + 1) if offset]
        _check_size(len(by_cell) * len(offsets), len(column.ids))
        own = by_cell[:, column.ids]
        edge = MISSING if indicator.is_window else 0
        views = [arrangement.neighbour(own, it, edge, indicator.is_window) for it in offsets]
        for view in views:
            view[1:][view[1:] == 0] = MISSING  # a sentence's edge fills only one slot
        weights = None
        if len(own) > 1 and any(name in self.maps for name in indicator.transforms):
            weights = np.concatenate([_shared(view) for view in views])
        return _Slots(np.concatenate(views), weights)

    def _symbols(self, indicator: Indicator, cells: Texts, mark: str = ".") -> Integers:
        """By slot and distinct cell, with one more column of MISSING for an empty cell."""
        texts, parents = transform(cells, indicator.transforms, self.maps, mark)
        if indicator not in self.symbols:
            if len(cells) and not len(texts):
                refuse_unused_maps(indicator.transforms, self.maps)
            self.symbols[indicator] = pc.unique(texts)
        known = self.symbols[indicator]
        symbols = places_in(known, texts).astype(np.int64) + 1
        pairs = parents * (len(known) + 1) + symbols
        if (np.diff(parents) == 0).any():
            pairs = np.unique(pairs)
        parents, symbols = np.divmod(pairs[pairs % (len(known) + 1) > 0], len(known) + 1)
        slot = np.arange(len(parents)) - offsets_of(np.bincount(parents))[parents]
        _check_size(slot.max(initial=0) + 1, len(cells))
        table = np.full((slot.max(initial=0) + 1, len(cells) + 1), MISSING, np.int32)
        table[slot, parents] = symbols
        return table

    def _extend(self, part: BinSet, bins: _Slots, symbols: _Slots) -> _Slots:
        """The bins with one more indicator: a slot for each pair of slots."""
        rows = bins.ids.shape[1]
        keys = bins.ids[:, None] * np.int64(len(self.symbols[part[-1]]) + 1) + symbols.ids
        keys[(bins.ids[:, None] < 0) | (symbols.ids < 0)] = MISSING
        keys = keys.reshape(-1, rows)
        if part in self.keys:
            places = np.searchsorted(self.keys[part], keys).astype(np.int32)
            ids = np.where(np.append(self.keys[part], MISSING - 1)[places] == keys, places, MISSING)
        else:
            self.keys[part], ids = ranks(keys)
        if bins.weights is None and symbols.weights is None:
            return _Slots(ids)
        return _Slots(ids, (_weights(bins)[:, None] * _weights(symbols)).reshape(-1, rows))

    def _history(
        self, sets: list[BinSet], made: dict[BinSet, _Slots], bins: Integers, first_slot: Integers
    ) -> History:
        stems, steps, symbols = [], [], []
        keys: list[Integers] = [np.empty(0, np.int64)]
        for bin_set, first, last in zip(sets, first_slot, first_slot[1:], strict=False):
            known = sum(each.column != self.chain.label for each in bin_set)
            stems.append(made[bin_set[:known]].ids)
            for size, indicator in enumerate(bin_set[known:], known + 1):
                by_label = self._symbols(indicator, self.labels)[:, :-1]
                if len(by_label) > 1:
                    raise UsageError(f"{indicator}: an earlier label must have only one class")
                keys.append(self.keys[bin_set[:size]])
                span = sum(map(len, keys[:-1])), sum(map(len, keys))
                radix = len(self.symbols[indicator]) + 1
                steps += [(slot, -indicator.first, radix, *span) for slot in range(first, last)]
                symbols += [by_label[0]] * (last - first)
        return History(
            np.concatenate(stems) if steps else bins,
            np.array(steps, np.int64).reshape(-1, 5),
            np.array(symbols, np.int32).reshape(-1, len(self.labels)),
            np.concatenate(keys),
        )


def _shared(symbols: Integers) -> Floats:
    """An ambiguous word counts once, shared equally between its classes."""
    classes = np.maximum((symbols >= 0).sum(axis=0), 1)
    return np.broadcast_to((1 / classes).astype(np.float32), symbols.shape)


def _weights(slots: _Slots) -> Floats:
    return np.ones(slots.ids.shape, np.float32) if slots.weights is None else slots.weights


def _check_size(slots: float, rows: int) -> None:
    if slots * rows > MOST_CELLS:
        raise UsageError(
            f"these bins put each of {rows:,} rows in up to {slots:,.0f} bins, past the limit of "
            f"{MOST_CELLS:,} in all; use narrower windows, fewer classes or fewer rows"
        )
