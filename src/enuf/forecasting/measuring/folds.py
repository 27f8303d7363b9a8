"""Whole documents dealt into folds of about equal size."""

from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from enuf.base.arrays import Integers

FOLDS = 24  # halves, thirds, quarters, sixths and eighths are all whole folds
LEAST_FOLDS = 6  # fewer give no five training sizes
_LEAST_BLOCK = 8


class Documents(Protocol):
    """The part of `Instances` that a learning curve needs."""

    @property
    def sizes(self) -> Integers: ...

    def take(self, documents: Integers) -> Self: ...

    def cut(self, most: int) -> Self: ...


Data = TypeVar("Data", bound=Documents)


@dataclass(frozen=True)
class Folds(Generic[Data]):
    data: Data
    sizes: Integers
    """Of each document. Asking the data may cost a pass over it."""
    members: list[Integers]
    """The documents of each fold."""
    documents: int
    """How many documents the input had, before any cutting."""
    was_cut: bool
    seed: int

    @property
    def instances(self) -> int:
        return int(self.sizes.sum())

    def __len__(self) -> int:
        return len(self.members)

    def take(self, folds: Integers) -> Data:
        """The documents of these folds, in the order of the input."""
        return self.data.take(np.sort(np.concatenate([self.members[fold] for fold in folds])))


def effective_documents(sizes: Integers) -> float:
    """How many documents of equal size would give as much evidence as these."""
    weights = sizes.astype(float)
    return float(weights.sum() ** 2 / max(weights @ weights, 1))


def deal(data: Data, seed: int = 0, strata: Integers | None = None) -> Folds[Data]:
    """Deal the documents, each stratum evenly. Too few are first cut into contiguous blocks."""
    sizes = data.sizes
    if not sizes.all():
        data, sizes = data.take(np.flatnonzero(sizes)), sizes[sizes > 0]
    documents = len(sizes)
    if documents < LEAST_FOLDS or effective_documents(sizes) < LEAST_FOLDS / 2:
        data = data.cut(max(-(-int(sizes.sum()) // FOLDS), _LEAST_BLOCK))
        sizes = data.sizes
    order = np.random.default_rng(seed).permutation(len(sizes))
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    elif len(sizes) and sizes.min() < sizes.max():
        # Documents of like length go to different folds, which evens the folds out.
        order = order[np.argsort(-np.log2(sizes[order]).round(), kind="stable")]
    count = min(FOLDS, len(sizes))
    members: list[Integers] = [np.sort(order[fold::count]) for fold in range(count)]
    return Folds(data, sizes, members, documents, len(sizes) > documents, seed)
