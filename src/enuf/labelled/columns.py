"""What each column of a labelled table is for, by the user's options and its own values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import DataError, OptionError
from enuf.data.leaks.equal_rows import row_hashes
from enuf.data.leaks.holdout import Holdout, copies_of
from enuf.data.leaks.near_copies import find_copies, firsts_of
from enuf.data.leaks.of_table import sequence_holdout, table_holdout, table_rows
from enuf.data.leaks.order import Series
from enuf.data.tables.roles import Role, roles_of
from enuf.data.tables.table import Table, match_names
from enuf.labelled.labels import Labels, label_columns

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Columns:
    table: Table
    label: str
    used: Sequence[str]
    others: Sequence[str]
    """Not learnt from, but they too tell one row from another."""
    is_named: bool
    """Whether the user named the features."""
    group: str | None = None
    time: str | None = None
    first_chosen: int | None = None
    """The rows from here on were picked by a model."""
    first_test: int | None = None
    """Those from here on are the user's test set."""

    @classmethod
    def of(
        cls,
        table: Table,
        label: str,
        features: Names = None,
        ignore: Names = None,
        group: str | None = None,
        time: str | None = None,
    ) -> Self:
        labels, named, ignored = (
            label_columns(table, label),
            _found(table, features),
            _found(table, ignore),
        )
        group, time = (name and table.find(name) for name in (group, time))
        for option, name in [("group", group), ("time", time), *(("features", it) for it in named)]:
            if name in labels:
                raise OptionError(option, "cannot be the label")
        if time and table.sentences is not None:
            raise OptionError("time", "is for a table of rows, not for tagged sequences")
        left = [name for name in table.names if name not in (*labels, *ignored)]
        chosen = named or [name for name in left if name not in (group, time)]
        if table.sentences is not None:  # the other columns are annotations, which new text lacks
            chosen = named or match_names("word", chosen) or chosen[:1]
        used = [name for name in chosen if name not in ignored]
        others = [name for name in left if name not in used]
        return cls(table, ",".join(labels), used, others, bool(named), group, time)

    @cached_property
    def features(self) -> dict[str, Role]:
        """The roles of the columns that are learnt from."""
        if self.table.sentences is not None:
            return dict.fromkeys(self.used, "category")
        return roles_of(self.table, self.used)

    def holdout(self, labels: Labels) -> Holdout:
        """Of the rows that have a label."""
        rows = np.arange(self.table.rows)
        if self.first_test is None:
            is_chosen = None if self.first_chosen is None else rows >= self.first_chosen
            return replace(self._holdout(labels, labels.known), is_chosen=is_chosen)
        is_test = rows >= self.first_test
        if not (labels.known & is_test).any() or not (labels.known & ~is_test).any():
            raise DataError(f"{self.table.name}: the test set and the other rows both need labels")
        training, test = (self._holdout(labels, labels.known & it) for it in (~is_test, is_test))
        seen = self._seen_in_training(labels, is_test)
        notice = f"{seen:.1%} of the test set also stands in the training data."
        return replace(training, notices=(notice,) * bool(seen), test=test.documents, overlap=seen)

    def _seen_in_training(self, labels: Labels, is_test: Array) -> float:
        if self.table.sentences is None:
            first = copies_of(
                table_rows(self.table, self._roles, _series(labels), np.arange(len(is_test)))
            )
            return float((~is_test[first])[is_test].mean())
        words = self.table.column([*self.used, *self.others][0]).ids + 1
        first = find_copies(words, np.append(self.table.sentences, len(words)))
        is_test = is_test[self.table.sentences]
        return float((~is_test[first])[is_test].mean())

    @cached_property
    def _roles(self) -> dict[str, Role]:
        others = roles_of(self.table, [it for it in self.others if it != self.group], lenient=True)
        return {name: it for name, it in self.features.items() if name != self.group} | others

    def _holdout(self, labels: Labels, known: Array) -> Holdout:
        if self.table.sentences is not None:
            return sequence_holdout(self.table, known, self.group)
        rows = np.flatnonzero(known)
        return table_holdout(self.table, self._roles, _series(labels), rows, self.group, self.time)

    def binnable(self) -> list[str]:
        """The features that can make bins. A code is harmless, as it cannot be cut into steps."""
        table, allowed = self.table, ("category", "number", "constant")
        flat = {
            it: role for it, role in self.features.items() if table.is_flat(it) and role != "text"
        }
        codes = [it for it, role in flat.items() if role == "id" and table.as_numbers(it) is None]
        return [it for it, role in flat.items() if self.is_named or role in allowed or it in codes]


def _found(table: Table, given: Names) -> list[str]:
    """Names may be typed with commas, unless a column has that very name."""
    items = [given] if isinstance(given, str) else list(map(str, given or ()))
    lists = ([it] if match_names(it, table.names) else it.split(",") for it in items)
    return [table.find(name.strip() if len(each) > 1 else name) for each in lists for name in each]


def _series(labels: Labels) -> Series:
    if labels.kind == "sets":
        return Series(firsts_of(row_hashes(list(labels.values.T), len(labels.values))), True)
    return Series(labels.values, labels.kind != "numbers")
