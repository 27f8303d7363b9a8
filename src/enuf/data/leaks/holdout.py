"""The one place that decides which labelled rows are held out together, for every learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.work import report
from enuf.data.documents import Documents
from enuf.data.leaks.equal_rows import find_equal_rows, row_hashes
from enuf.data.leaks.near_copies import find_copies, firsts_of, join
from enuf.data.leaks.order import Series, changes_with_order, find_stretches, is_sorted

_AGREEING = 0.9
_LARGEST_JOINED = 0.25
_NOTABLE_COPIES = 0.02
_STRATA = 10


@dataclass(frozen=True)
class Rows:
    """The labelled rows, as the search for leaks sees them. Ids and dates are not `columns`."""

    label: Series
    columns: Sequence[Series]
    texts: Sequence[tuple[Integers, Integers]] = ()
    """For each column of free text: its tokens, and where each row's start."""
    group: Integers | None = None
    """Named by the user, as is `time`."""
    time: Array | None = None
    clocks: dict[str, Array] = field(default_factory=dict)
    """By name, the columns that say when each row came."""


@dataclass(frozen=True)
class Holdout:
    documents: Documents
    strata: Integers | None = None
    """Each document's class, to deal the classes evenly."""
    is_whole: bool = False
    """Whether no document may be cut, however few there are."""
    is_forward: bool = False
    """Whether the documents are in order of time, and tests must come after their training."""
    notices: tuple[str, ...] = ()
    is_sorted: bool = False
    """Whether the rows are merely sorted, so that their order says nothing of new rows."""
    test: Documents | None = None
    """The user's own test set. Then nothing else is tested on."""
    overlap: float | None = None
    """The share of that test set that has a copy among the documents."""
    is_chosen: Array | None = None
    """By row number: whether a model picked it. Such a row is harder than a new one will be."""

    @classmethod
    def of(cls, rows: Rows) -> Self:
        report("looking for copies")
        if rows.time is not None:
            return cls(_by_time(rows.time, rows.group), is_whole=True, is_forward=True)
        for name, clock in rows.clocks.items():
            if rows.group is None and changes_with_order(
                rows.label, rows.columns, _in_order(clock)
            ):
                notice = f"The label changes with {name}, so each test is on later rows."
                return cls(_by_time(clock, None), None, True, True, (notice,))

        first, own = copies_of(rows), np.arange(len(rows.label.values))
        originals, notices = np.flatnonzero(first == own), []
        if len(own) - len(originals) > _NOTABLE_COPIES * len(own):
            notices.append(
                f"{len(own) - len(originals):,} rows are copies or near copies of others. Each is "
                "held out with its original, and sizes suppose that new data has as many."
            )
        group = rows.group
        if group is None:
            columns = [each.take(originals) for each in rows.columns]
            stretch = find_stretches(columns, rows.label.take(originals))
            if stretch is not None:
                group = stretch[np.searchsorted(originals, first)]
                notices.append(
                    "Neighbouring rows are far more alike than chance, so stretches of rows are "
                    "held out in their order. If a column says why, give it as the group or time."
                )
        if group is not None:
            return cls(_by_group(group, first), None, True, False, tuple(notices))
        strata = np.unique(rows.label.values[originals], return_inverse=True)[1]
        if not rows.label.is_category:
            strata = strata * _STRATA // (strata.max() + 1)
        order = _in_order(next(iter(rows.clocks.values()), own)[originals])
        documents = Documents(own) if len(originals) == len(own) else Documents.of_groups(first)
        is_plain = not rows.clocks and is_sorted(rows.columns, rows.label)
        return cls(documents.take(order), strata[order], True, False, tuple(notices), is_plain)

    def document(self, rows: int) -> Integers:
        """For each of a table's rows, the number of its document."""
        documents, document = self.documents, np.zeros(rows, np.int64)
        document[documents.rows] = np.repeat(np.arange(len(documents.sizes)), documents.sizes)
        return document


def copies_of(rows: Rows) -> Integers:
    """For each row, the first that it is a copy of."""
    label, cells = rows.label.values, [each.values for each in rows.columns]
    own = np.arange(len(label))
    if not rows.texts:
        return find_equal_rows(cells, label) if cells else own
    texts = [find_copies(*each) for each in rows.texts]
    first = firsts_of(row_hashes(texts, len(own)))
    # A text that comes with many labels, such as a product's description, does not make a copy.
    copies = np.flatnonzero(first != own)
    if cells and len(copies) and (label[copies] == label[first[copies]]).mean() < _AGREEING:
        return firsts_of(row_hashes([first, *cells], len(own)))
    return first


def _by_group(group: Integers, first: Integers) -> Documents:
    """Groups that share a copy become one, unless that leaves too few to test on."""
    alone = firsts_of(group)
    joined = alone.copy()
    join(joined, np.arange(len(first)), first)
    largest = max(_LARGEST_JOINED * len(group), 2 * np.bincount(alone).max())
    return Documents.of_groups(joined if np.bincount(joined).max() <= largest else alone)


def _by_time(time: Array, group: Integers | None) -> Documents:
    """Rows of the same moment stay together, and a group counts from its first row."""
    order = _in_order(time)
    first = firsts_of(np.nan_to_num(time[order], nan=-np.inf) if group is None else group[order])
    return Documents.of_groups(first).of_rows(order)


def _in_order(time: Array) -> Integers:
    """A row with no time is taken for an early one, which is never tested on."""
    return np.argsort(np.nan_to_num(time, nan=-np.inf), kind="stable")
