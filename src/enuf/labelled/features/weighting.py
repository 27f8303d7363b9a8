"""The weight of each sparse feature, as one set of training rows sets it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.container import require, stored
from enuf.base.kernel import kernel
from enuf.labelled.features.features import Features, Sparse
from enuf.labelled.features.fields import Category, Number
from enuf.labelled.labels import Labels

_BASE = 0.1  # the weight, before its root is taken, of an n-gram that says nothing of the class
_PRIOR = 2.0


@dataclass(frozen=True)
class Weighting:
    place: Integers
    """By sparse column: its place among those that training had, or MISSING."""
    scale: Floats
    """By place."""
    block: Integers
    """By place: its bag of n-grams, from 1. Each bag of a row is scaled to a length of 1."""

    @classmethod
    def of(cls, features: Features, labels: Labels, rows: Integers, most: int) -> Self:
        """Of the columns in these rows, the `most` commonest."""
        block = features.once("blocks", features.blocks)
        seen, information = np.zeros(len(block), np.int32), np.zeros(len(block))
        has_classes = labels.kind == "classes" and bool(block.any())
        group = labels.values[rows] if has_classes else np.zeros(len(rows), np.int32)
        order = np.argsort(group, kind="stable")
        sizes = np.bincount(group)
        _count_by_class(features.sparse, rows[order], sizes, _PRIOR, seen, information)

        kept = np.flatnonzero(seen)
        if len(kept) > most:
            kept = np.sort(kept[np.argsort(-seen[kept], kind="stable")[:most]])
        place = np.full(len(block), MISSING, np.int32)
        place[kept] = np.arange(len(kept))
        scale = 1 + np.log((1 + len(rows)) / (1 + seen[kept]))
        if has_classes:
            shares = sizes[sizes > 0] / len(rows)
            entropy = max(-float(shares @ np.log(shares)), 1e-9)
            scale *= np.sqrt(_BASE + np.maximum(information[kept], 0) / entropy)
        widths = [each.width for each in features.fields]
        tabular = np.repeat([isinstance(it, Number | Category) for it in features.fields], widths)[
            kept
        ]
        scale[block[kept] == 0] = 1
        scale[tabular] = max(len(features.tabular), 1) ** -0.5
        return cls(place, scale.astype(np.float32), block[kept])

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], features: Features) -> Self:
        block = features.blocks()
        place = stored(arrays, "place", np.int32, block.shape)
        kept = np.flatnonzero(place != MISSING)
        require(np.array_equal(place[kept], np.arange(len(kept))), "its features are out of order")
        return cls(place, stored(arrays, "scale", np.float32, kept.shape), block[kept])

    def arrays(self) -> dict[str, Array]:
        return {"place": self.place, "scale": self.scale}

    @property
    def width(self) -> int:
        return len(self.scale)

    @property
    def has_text(self) -> bool:
        return bool(self.block.any())

    def apply(self, features: Features, rows: Integers) -> Sparse:
        """These rows, weighted, with a column for each place."""
        x = features.sparse
        most = int((x.start[rows + 1] - x.start[rows]).sum())
        out = Sparse(
            np.zeros(len(rows) + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.float32)
        )
        lengths = np.empty(self.block.max(initial=0) + 1)
        _weigh(x, rows.astype(np.int64), self.place, self.scale, self.block, lengths, out)
        return out


@kernel
def _count_by_class(
    x: Sparse, rows: Integers, sizes: Integers, prior: float, seen: Integers, information: Floats
) -> None:
    """How many of the rows have each column, and what it says of their class.

    The rows come class by class, with these `sizes`. `information` gets the divergence of the
    classes of a column's rows from those of all rows, after `prior` rows like the latter are added.
    """
    in_class, met = np.zeros(len(seen), np.int32), np.empty(len(seen) + 1, np.int32)
    covered, first = np.zeros(len(seen), np.float32), 0
    for size in sizes:
        share, distinct = size / len(rows), 0
        for row in rows[first : first + size]:
            for at in range(np.uint64(x.start[row]), np.uint64(x.start[row + 1])):
                column = np.uint64(x.column[at])
                met[distinct] = column
                distinct += in_class[column] == 0
                in_class[column] += 1
        for column in met[:distinct]:
            count = in_class[column] + prior * share
            information[column] += count * np.log(count / share)
            covered[column] += share
            seen[column] += in_class[column]
            in_class[column] = 0
        first += size
    for each in range(len(seen)):
        if seen[each]:
            total = seen[each] + prior
            others = prior * (1 - covered[each]) * np.log(prior)
            information[each] = (information[each] + others) / total - np.log(total)


@kernel
def _weigh(
    x: Sparse,
    rows: Integers,
    place: Integers,
    scale: Floats,
    block: Integers,
    lengths: Floats,
    out: Sparse,
) -> None:
    """Fill `out` with these rows of x, as `Weighting` describes. `lengths` is scratch by block."""
    size = np.uint64(0)
    for i in range(len(rows)):
        first = size
        lengths[:] = 0
        for at in range(np.uint64(x.start[rows[i]]), np.uint64(x.start[rows[i] + 1])):
            kept = place[np.uint64(x.column[at])]
            if kept != MISSING:
                value = x.value[at] * scale[np.uint64(kept)]
                out.column[size], out.value[size] = kept, value
                lengths[np.uint64(block[np.uint64(kept)])] += value * value
                size += np.uint64(1)
        for bag in range(len(lengths)):
            lengths[bag] = 1 / np.sqrt(lengths[bag]) if bag and lengths[bag] else 1
        for entry in range(first, size):
            out.value[entry] *= lengths[np.uint64(block[np.uint64(out.column[entry])])]
        out.start[i + 1] = size
