"""The order of a table's rows, and the documents and sentences that they form."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.data.documents import positions
from enuf.data.leaks.of_table import group_numbers
from enuf.data.tables.table import Table


@dataclass(frozen=True)
class Arrangement:
    order: Integers | slice
    """The table's rows, with those of each group brought together."""
    document: Integers | None
    """In that order, the number of each row's document. None where each row is one."""
    sentence: Integers | None

    @classmethod
    def of(cls, table: Table, group: str | None, neighbours: bool) -> Self:
        """Rows that look at their `neighbours` form sequences, even in a plain table."""

        def numbered(firsts: Array) -> Integers:
            lengths = np.diff(firsts, append=table.rows)
            return np.repeat(np.arange(len(firsts), dtype=np.int32), lengths)

        table = table.as_sequence() if neighbours else table
        sentence = None if table.sentences is None else numbered(table.sentences)
        if group is not None:
            groups = group_numbers(table, group)
            order = np.argsort(groups, kind="stable")
            document = groups[order]
            if sentence is not None:
                changes = np.diff([document, sentence[order]], prepend=-1).any(axis=0)
                sentence = np.cumsum(changes, dtype=np.int32)
            return cls(order, document, sentence)
        return cls(
            slice(None), None if table.documents is None else numbered(table.documents), sentence
        )

    def position(self) -> Integers | None:
        """Each row's place in its sentence."""
        if self.sentence is None:
            return None
        return positions(np.diff(self.sentence, prepend=-1))

    def offsets(self, rows: Integers) -> Integers | None:
        """Where each document starts among these rows, then the end."""
        if self.document is None:
            return None
        return np.flatnonzero(np.diff(self.document[rows], prepend=-1, append=-1))

    def neighbour(self, cells: Array, offset: int, outside: float, window: bool = False) -> Array:
        """Each row's view of cells[..., row + offset]. A window may cross sentences."""
        runs = self.document if window else self.sentence
        if offset == 0 or runs is None:
            return cells
        others = np.arange(len(runs)) + offset
        inside = (others >= 0) & (others < len(runs)) & (np.roll(runs, -offset) == runs)
        return np.where(inside, np.roll(cells, -offset, axis=-1), outside)
