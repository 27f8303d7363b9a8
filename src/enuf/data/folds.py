"""Every way that documents are split into parts for training and for testing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.data.documents import InDocuments

FOLDS = 24  # halves, thirds, quarters, sixths and eighths are all whole folds
LEAST_FOLDS = 6  # fewer give no five training sizes
SPLIT_PARTS = 16
BLOCKS = 40  # so that a tenth of them is several
_LEAST_BLOCK = 8
_LEAST_DOCUMENTS = 10  # so that a tenth of them is one

Data = TypeVar("Data", bound=InDocuments)


@dataclass(frozen=True)
class Folds(Generic[Data]):
    """Whole documents, dealt into folds of about equal size."""

    data: Data
    sizes: Integers
    """Of each document. Asking the data may cost a pass over it."""
    members: list[Integers]
    """The documents of each fold."""
    documents: int
    """How many documents the input had, before any cutting."""
    was_cut: bool
    seed: int
    strata: Integers | None = None
    """Each document's class, where the classes were dealt evenly."""
    copies: int = 0
    """How many instances were left out as copies of others."""

    @property
    def instances(self) -> int:
        return int(self.sizes.sum())

    @property
    def totals(self) -> Integers:
        """The instances in each fold."""
        return np.array([self.sizes[each].sum() for each in self.members])

    def __len__(self) -> int:
        return len(self.members)

    def take(self, folds: Integers) -> Data:
        """The documents of these folds, in the order of the input."""
        return self.data.take(np.sort(np.concatenate([self.members[fold] for fold in folds])))

    def without(self, copies: Integers) -> "Folds[Data]":
        """The other documents, dealt again."""
        if not len(copies):
            return self
        kept = deal(self.data.take(np.delete(np.arange(len(self.sizes)), copies)), self.seed)
        was_cut, left_out = self.was_cut or kept.was_cut, self.instances - kept.instances
        return replace(kept, documents=self.documents, was_cut=was_cut, copies=left_out)

    def only(self, kept: Array) -> "Folds[Data]":
        """The same folds, with just the documents that are `kept`."""
        number, data = np.cumsum(kept) - 1, self.data.take(np.flatnonzero(kept))
        members = [number[each[kept[each]]] for each in self.members]
        return replace(self, data=data, sizes=self.sizes[kept], members=members, strata=None)

    def halves(self) -> Self:
        """Two folds: the first half of the input, or of each class, and the second."""
        strata = np.zeros(len(self.sizes), int) if self.strata is None else self.strata
        order, totals = np.argsort(strata, kind="stable"), np.bincount(strata, self.sizes)
        middles = (np.cumsum(totals) - totals / 2)[strata[order]]
        early: Array = np.empty(len(order), bool)
        early[order] = np.cumsum(self.sizes[order]) < middles
        early[0] = True
        return replace(self, members=[np.flatnonzero(early), np.flatnonzero(~early)])


def deal(
    data: Data, seed: int = 0, strata: Integers | None = None, whole: bool = False
) -> Folds[Data]:
    """The folds of a learning curve. Too few documents are cut into blocks, unless `whole`."""
    sizes = data.sizes
    if not sizes.all():
        data, sizes = data.take(np.flatnonzero(sizes)), sizes[sizes > 0]
    documents = len(sizes)
    if not whole and (documents < LEAST_FOLDS or effective_documents(sizes) < LEAST_FOLDS / 2):
        data = data.cut(max(-(-int(sizes.sum()) // FOLDS), _LEAST_BLOCK))
        sizes = data.sizes
    order = shuffled(len(sizes), seed)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    elif len(sizes) and sizes.min() < sizes.max():
        # Documents of like length go to different folds, which evens the folds out.
        order = order[np.argsort(-np.log2(sizes[order]).round(), kind="stable")]
    count = min(FOLDS, len(sizes))
    members: list[Integers] = [np.sort(order[fold::count]) for fold in range(count)]
    return Folds(data, sizes, members, documents, len(sizes) > documents, seed, strata)


def in_order(data: Data, seed: int = 0) -> Folds[Data]:
    """Folds of neighbouring documents, the earliest first."""
    sizes = data.sizes
    fold = (np.cumsum(sizes) - sizes) * FOLDS // sizes.sum()
    members = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(fold)) + 1)
    return Folds(data, sizes, list(members), len(sizes), False, seed)


def of_splits(data: Data, splits: Sequence[tuple[Integers, Integers]], seed: int) -> Folds[Data]:
    """For each split in turn: SPLIT_PARTS random parts of its training documents, then its test."""
    members: list[Integers] = []
    for training, test in splits:
        members += [*np.array_split(training[shuffled(len(training), seed)], SPLIT_PARTS), test]
    return Folds(data, data.sizes, members, len(data.sizes), False, seed)


def cross_validation(data: Data, tests: Sequence[Integers]) -> Iterator[tuple[Data, Data]]:
    """For each of these sets of documents: all the others, and the set."""
    documents = np.arange(len(data.sizes))
    return ((data.take(np.delete(documents, test)), data.take(test)) for test in tests)


def hold_out(data: Data, share: float, seed: int) -> tuple[Data, Data]:
    """Most of the documents, and about this share of them."""
    data = in_blocks(data, BLOCKS) if too_few(data.sizes) else data
    sizes = data.sizes
    order = shuffled(len(sizes), seed)
    held = 1 + np.abs(np.cumsum(sizes[order]) - share * sizes.sum()).argmin() if len(sizes) else 0
    return next(cross_validation(data, [np.sort(order[:held])]))


def in_blocks(data: Data, blocks: int) -> Data:
    """The data in about this many contiguous blocks, which stand in for documents."""
    return data.cut(max(int(data.sizes.sum()) // blocks, 4))


def too_few(sizes: Integers) -> bool:
    """Whether documents of these sizes are too few, or too uneven, to hold a tenth out."""
    return bool(len(sizes) < _LEAST_DOCUMENTS or sizes.max() > sizes.sum() / 2)


def effective_documents(sizes: Integers) -> float:
    """Kish's effective sample size: how many equal documents would give as much evidence."""
    weights = sizes.astype(float)
    return float(weights.sum() ** 2 / max(weights @ weights, 1))


def shuffled(count: int, seed: int) -> Integers:
    return np.random.default_rng(seed).permutation(count)
