"""How each kind of column is turned into features, with what the first table showed of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from enuf.base.arrays import MISSING, Array, Bytes, Floats, Integers, offsets_of
from enuf.base.errors import DataError
from enuf.data.tables.arrow import Texts, pa, pc, places_in, to_texts
from enuf.data.tables.roles import numbers_or_times, vectors_in
from enuf.data.tables.table import Table, translate
from enuf.data.tables.words import cells_as_text
from enuf.labelled.features.contexts import count_contexts
from enuf.labelled.features.encoder import Encoder
from enuf.labelled.features.ngrams import BUCKETS, Counted, count_ngrams

LEVELS = 255
"""Trees see a value as one of this many levels, or as 0 where it is missing."""

_DAY = 86400
_FARTHEST = 8  # standard deviations. One wild value must not drown the others.
_MOST_CHARACTER_BYTES = 12_000_000  # past this much text, words alone do nearly as well


@dataclass(frozen=True)
class Field(ABC):
    """A column. Its other attributes are arrays, so that a model's file can hold them."""

    name: str
    plural: ClassVar[str]
    """What a model is said to learn from."""

    @abstractmethod
    def sparse(self, table: Table) -> Any:
        """A sparse matrix, with a row for each row, for a linear model."""

    @property
    @abstractmethod
    def width(self) -> int:
        """How many columns that matrix has."""

    def levels(self, table: Table) -> Bytes | None:
        """Each row's level, for a tree; or None if no one number can stand for a cell."""
        return None

    @property
    def is_wide(self) -> bool:
        """Whether its levels leave much out, so that trees need a linear model's summary."""
        return True

    def is_sound(self) -> bool:
        """Whether arrays that came from a file are safe to use."""
        return True


@dataclass(frozen=True)
class Number(Field):
    plural = "numbers"
    edges: Floats
    """Between the levels, which hold about as many rows each."""
    moments: Floats
    """The mean and the standard deviation."""
    mark: Texts
    """One text: the decimal mark, which a few new rows may not show."""

    @classmethod
    def of(cls, name: str, numbers: Floats, mark: str = ".") -> Self:
        known = np.sort(numbers[np.isfinite(numbers)])
        steps = np.flatnonzero(np.diff(known))
        if len(steps) >= LEVELS:  # half go by rank, and half to the distinct values of the tails
            by_rank = np.searchsorted(steps, np.linspace(0, len(known), LEVELS // 2))
            spread = np.linspace(0, len(steps), LEVELS // 2).astype(int)
            steps = steps[np.union1d(by_rank, spread).clip(max=len(steps) - 1)]
        edges = np.unique(known[steps] / 2 + known[steps + 1] / 2)
        return cls(name, edges, np.array([known.mean(), known.std() or 1]), pa.array([mark]))

    @property
    def width(self) -> int:
        return 2

    @property
    def is_wide(self) -> bool:
        return False

    def is_sound(self) -> bool:
        fits = len(self.edges) < LEVELS and len(self.moments) == 2 and self.moments[1] > 0
        return fits and self.mark.to_pylist() in (["."], [","])

    def numbers(self, table: Table) -> Floats:
        return numbers_or_times(table, self.name, self.mark[0].as_py())

    def sparse(self, table: Table) -> Any:
        """The standard score in the first column, or a 1 in the second where it is missing."""
        scores = (self.numbers(table) - self.moments[0]) / self.moments[1]
        values = np.nan_to_num(scores.clip(-_FARTHEST, _FARTHEST), nan=1)
        return _one_each(np.isnan(scores).astype(np.int32), values, 2)

    def levels(self, table: Table) -> Bytes:
        numbers = self.numbers(table)
        levels = np.searchsorted(self.edges, numbers) + 1
        return np.where(np.isnan(numbers), 0, levels).astype(np.uint8)


@dataclass(frozen=True)
class TimeOfDay(Number):
    """What a time has in common with later ones."""

    plural = "times"

    def numbers(self, table: Table) -> Floats:
        return self.phase(super().numbers(table))

    @classmethod
    def phase(cls, times: Floats) -> Floats:
        return _seconds(times) % _DAY


@dataclass(frozen=True)
class DayOfWeek(TimeOfDay):
    @classmethod
    def phase(cls, times: Floats) -> Floats:
        return (_seconds(times) // _DAY + 3) % 7  # 1970 began on a Thursday


@dataclass(frozen=True)
class Category(Field):
    plural = "categories"
    values: Texts
    """The commonest first."""

    @classmethod
    def of(cls, name: str, table: Table) -> Self:
        column = table.column(name)
        seen = np.bincount(column.ids + 1, minlength=len(column.values) + 1)[1:]
        return cls(name, to_texts(column.values.take(np.argsort(-seen, kind="stable"))))

    @property
    def width(self) -> int:
        return len(self.values) + 1

    @property
    def is_wide(self) -> bool:
        return len(self.values) > LEVELS // 4

    def ids(self, table: Table) -> Integers:
        """From 1. An empty cell, and a value that the first table lacked, are 0."""
        column = table.column(self.name)
        return translate(column.ids, places_in(self.values, to_texts(column.values))) - MISSING

    def sparse(self, table: Table) -> Any:
        return _one_each(self.ids(table), np.ones(table.rows), self.width)

    def levels(self, table: Table) -> Bytes:
        return np.minimum(self.ids(table), LEVELS).astype(np.uint8)


@dataclass(frozen=True)
class Text(Field):
    plural = "words"
    buckets: Integers
    """Those of `count_ngrams` that the first table used, rising."""

    @classmethod
    def of(cls, name: str, table: Table) -> tuple[Self, Any]:
        """The field, and its matrix for this table, which comes for free."""
        texts = cells_as_text(table, name)
        characters = (pc.sum(pc.binary_length(texts)).as_py() or 0) <= _MOST_CHARACTER_BYTES
        return cls._of_counts(name, count_ngrams(texts, characters))

    @classmethod
    def _of_counts(cls, name: str, counted: Counted) -> tuple[Self, Any]:
        used = np.zeros(BUCKETS, bool)
        used[counted.bucket] = True
        field = cls(name, np.flatnonzero(used).astype(np.int32))
        return field, field._matrix(*counted)

    @property
    def width(self) -> int:
        return len(self.buckets) + 1

    @property
    def words(self) -> int:
        """How many of the columns are word n-grams. The rest are character n-grams."""
        return int(np.searchsorted(self.buckets, BUCKETS // 2))

    def sparse(self, table: Table) -> Any:
        characters = self.words < len(self.buckets)
        return self._matrix(*count_ngrams(cells_as_text(table, self.name), characters))

    def is_sound(self) -> bool:
        return self.buckets.dtype == np.int32 and bool((self.buckets // BUCKETS == 0).all())

    def _matrix(self, start: Integers, bucket: Integers, count: Floats) -> Any:
        """1 + log(count). The last column takes the n-grams that the first table lacked."""
        column = np.full(BUCKETS, len(self.buckets), np.int32)
        column[self.buckets] = np.arange(len(self.buckets))
        np.log(count, out=count)
        count += 1
        start = start.astype(np.int32) if start[-1] < 2**31 else start
        return csr_array((count, column[bucket], start), (len(start) - 1, self.width))


@dataclass(frozen=True)
class Token(Text):
    """A word in its sentence."""

    @classmethod
    def of(cls, name: str, table: Table) -> tuple[Self, Any]:
        return cls._of_counts(name, count_contexts(table, name))

    def sparse(self, table: Table) -> Any:
        return self._matrix(*count_contexts(table, self.name))


@dataclass(frozen=True)
class Vector(Field):
    plural = "vectors"
    centre: Floats
    radius: Floats
    """One number: the root of the mean squared distance from the centre."""

    @classmethod
    def of(cls, name: str, vectors: Floats, *more: Any) -> Self:
        radius = np.sqrt(np.nanvar(vectors, axis=0).sum()) or 1
        return cls(name, np.nanmean(vectors, axis=0), np.array([radius], float), *more)

    @property
    def width(self) -> int:
        return len(self.centre)

    def is_sound(self) -> bool:
        return len(self.radius) == 1 and self.radius[0] > 0

    def vectors(self, table: Table) -> Floats | None:
        return vectors_in(table, self.name)

    def sparse(self, table: Table) -> Any:
        return self.matrix(table, self.vectors(table))

    def matrix(self, table: Table, vectors: Floats | None) -> Any:
        if vectors is None or vectors.shape[1] != self.width:
            raise DataError(
                f"{table.name}: column {self.name!r} must hold lists of {self.width:,} numbers"
            )
        return csr_array(np.nan_to_num((vectors - self.centre) / self.radius).astype(np.float32))


@dataclass(frozen=True)
class Embedding(Vector):
    """A text, as a pretrained encoder sees it."""

    plural = "sentence embeddings"
    encoder: Texts
    """One text: its name."""

    def is_sound(self) -> bool:
        return super().is_sound() and len(self.encoder) == 1

    def vectors(self, table: Table) -> Floats:
        encoder = Encoder.of(self.encoder[0].as_py(), download=False)
        return encoder.encode(cells_as_text(table, self.name))


FIELDS: dict[str, type[Field]] = {
    "text": Text,
    "token": Token,
    "embedding": Embedding,
    "vector": Vector,
    "category": Category,
    "number": Number,
    "time of day": TimeOfDay,
    "day of week": DayOfWeek,
}
"""By the names that a model's file gives them."""


def _seconds(times: Floats) -> Floats:
    """Unix times may be in milliseconds."""
    return np.where(times > 1e11, times / 1000, times)


def _one_each(column: Integers, value: Array, width: int) -> Any:
    start = offsets_of(np.ones(len(column), int)).astype(np.int32)
    return csr_array((value.astype(np.float32), column, start), (len(column), width))
