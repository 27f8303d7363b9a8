"""A table's features, made once and shared by every learner and every training size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import hstack

from enuf.base.arrays import Array, Bytes, Floats, Integers, offsets_of
from enuf.data.tables.table import Table
from enuf.labelled.features.fields import FIELDS, Category, Field, Number, Text

Made = TypeVar("Made")


class Sparse(NamedTuple):
    """Row i has value[start[i]:start[i + 1]] in those places of `column`."""

    start: Integers
    column: Integers
    value: Floats

    @classmethod
    def of(cls, matrix: Any) -> "Sparse":
        """From SciPy's CSR, in the types that the kernels are compiled for."""
        column, value = np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
        return cls(matrix.indptr.astype(np.int64), column, value)


class Levels(NamedTuple):
    level: Bytes
    """By feature and row."""
    is_category: Bytes
    """By feature: whether its levels have no order."""


@dataclass(frozen=True)
class Features:
    table: Table
    fields: Sequence[Field]
    matrices: dict[str, Any] = field(default_factory=dict)
    """By name, any field's sparse matrix that is already made."""
    _made: dict[object, Any] = field(default_factory=dict, init=False)
    _lock: RLock = field(default_factory=RLock, init=False)

    def once(self, key: object, make: Callable[[], Made]) -> Made:
        """What `make` gave the first time that any thread asked for this key."""
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            made: Made = self._made[key]
        return made

    @property
    def sparse(self) -> Sparse:
        """The matrices of all the fields, side by side."""
        return self.once("sparse", self._sparse)

    @property
    def levels(self) -> Levels:
        return self.once("levels", self._levels)

    @property
    def tabular(self) -> list[Field]:
        return [each for each in self.fields if isinstance(each, Number | Category)]

    @property
    def opens(self) -> Array:
        """In a sequence, whether each row opens a sentence."""
        return self.once("opens", self.table.opens)

    def blocks(self) -> Integers:
        """For each sparse column, its bag of n-grams from 1, or 0 if it is in none."""
        firsts = offsets_of(np.array([each.width for each in self.fields]))
        block, bags = np.zeros(firsts[-1], np.int32), 0
        for first, each in zip(firsts, self.fields, strict=False):
            if isinstance(each, Text):
                block[first : first + each.words] = bags + 1
                block[first + each.words : first + each.width] = bags + 2
                bags += 2
        return block

    def in_words(self) -> str:
        """Such as "words, categories and numbers"."""
        *others, last = dict.fromkeys(
            it.plural for it in FIELDS.values() if it in map(type, self.fields)
        )
        return f"{', '.join(others)} and {last}" if others else last

    def _sparse(self) -> Sparse:
        made = [
            self.matrices.pop(each.name) if each.name in self.matrices else each.sparse(self.table)
            for each in self.fields
        ]
        return Sparse.of(hstack(made, "csr") if len(made) > 1 else made[0])

    def _levels(self) -> Levels:
        level = np.array([each.levels(self.table) for each in self.tabular], np.uint8)
        kinds = np.array([isinstance(each, Category) for each in self.tabular], np.uint8)
        return Levels(level.reshape(len(kinds), self.table.rows), kinds)
