"""What is to be learnt: a class, a set of classes, a tag in a sequence, or a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.errors import DataError
from enuf.data.tables.arrow import Texts, pa, pc, to_numpy, to_texts
from enuf.data.tables.classes import class_places
from enuf.data.tables.roles import numbers_or_times
from enuf.data.tables.table import Column, Table, match_names, translate
from enuf.metrics.metric import LabelKind

MOST_SET_CELLS = 1 << 28
"""Rows times labels, where a row has several."""

_SEPARATORS = "|;,#"
_YES, _NO = ("1", "1.0", "true", "yes", "y", "x"), ("0", "0.0", "false", "no", "n")


@dataclass(frozen=True)
class Labels:
    column: str
    kind: LabelKind
    names: Texts
    """The classes. Numbers have none."""
    values: Array
    """By row: its class's place in `names`, a truth value for each name, or its number."""
    known: Array
    """Whether each row has a label."""

    @classmethod
    def read(cls, table: Table, column: str, kind: LabelKind, names: Texts | None = None) -> Self:
        """With the `names` of a trained model, those come first, and then any new ones."""
        if kind == "numbers":
            numbers = numbers_or_times(table, column)
            return cls(column, kind, pa.array([], pa.large_string()), numbers, np.isfinite(numbers))
        if kind == "sets":
            return cls._of_sets(table, column, names)
        found = table.labels(column)
        names, ids = _among(names, found)
        return cls(column, kind, names, ids, ids != MISSING)

    @classmethod
    def _of_sets(cls, table: Table, column: str, names: Texts | None) -> Self:
        lists = label_lists(table, column)
        lists = _split(table.labels(column), "\0") if lists is None else lists
        names, ids = _among(names, Column.of(lists.flatten()))
        if table.rows * len(names) > MOST_SET_CELLS:
            raise DataError(
                f"{table.name}: {table.rows:,} rows times {len(names):,} labels is past the "
                f"limit of {MOST_SET_CELLS:,} for rows with several labels"
            )
        rows = to_numpy(pc.list_parent_indices(lists))
        values = np.zeros((table.rows, len(names)), bool)
        values[rows[ids >= 0], ids[ids >= 0]] = True
        return cls(column, "sets", names, values, to_numpy(lists.is_valid()))

    @property
    def outputs(self) -> int:
        """How many numbers a model gives for a row. Two classes need only one."""
        if self.kind == "classes":  # a lone class gets a rival that no row has
            return {1: 2, 2: 1}.get(len(self.names), len(self.names))
        return 1 if self.kind == "numbers" else len(self.names)

    def notices(self, table: Table) -> list[str]:
        skipped, first = np.count_nonzero(~self.known), table.place(int(self.known.argmin()))
        own = [f"rows with no label were skipped: {skipped:,}, the first at {first}"]
        return [*table.notices, *own[: bool(skipped)]]

    def as_given(self, table: Table) -> Array:
        """The names as the user's data had them: numbers and truth values stay what they were."""
        cells = table.cells.get(self.column)
        kind = None if cells is None else getattr(cells.type, "value_type", cells.type)
        is_parsed = str(kind).startswith(("int", "uint", "float", "double", "bool"))
        return to_numpy(self.names.cast(kind) if is_parsed else self.names)

    def targets(self, rows: Integers) -> Floats:
        """By row and output: the number, or 1 where the row has that class and 0 where not."""
        values = self.values[rows]
        if self.kind != "sets" and self.outputs > 1:
            values = values[:, None] == np.arange(self.outputs)
        return values.reshape(len(rows), -1).astype(np.float32)


def _among(names: Texts | None, column: Column) -> tuple[Texts, Integers]:
    own = to_texts(column.values)
    if names is None:
        return own, column.ids
    places = class_places(names, own).copy()
    new = np.flatnonzero(places == MISSING)
    places[new] = len(names) + np.arange(len(new))
    return pa.concat_arrays([names, own.take(new)]), translate(column.ids, places)


def label_columns(table: Table, label: str) -> list[str]:
    """The label's column, or several of truth values where it lists their names with commas."""
    names: Sequence[str] = [label] if match_names(label, table.names) else label.split(",")
    return [table.find(name.strip() if len(names) > 1 else name) for name in names]


def label_lists(table: Table, label: str) -> Any:
    """Each row's list of labels, if rows can have several: as lists, in columns, or like a|b."""
    first, *others = columns = label_columns(table, label)
    if others:
        chosen = np.stack([_truth_values(table, name) for name in columns], axis=1)
        rows, places = np.nonzero(chosen)
        start = np.searchsorted(rows, np.arange(table.rows + 1))
        return pa.LargeListArray.from_arrays(start, pa.array(columns).take(places))
    if not table.is_flat(first):
        try:
            return table.cells[first].combine_chunks().cast(pa.large_list(pa.large_string()))
        except pa.ArrowException:
            raise DataError(f"{table.name}: column {first!r} holds records, not labels") from None
    if table.as_numbers(first) is not None:
        return None
    column = table.labels(first)
    if not len(column.values):
        return None
    if pc.all(
        pc.match_substring_regex(column.values, r"^\[.*\]$")
    ).as_py():  # as pandas saves lists
        return _split(Column(column.ids, pc.replace_substring_regex(column.values, _LIST, "")), ",")
    return next((_split(column, it) for it in _SEPARATORS if _separates(column.values, it)), None)


_LIST = r"""^\[|\]$|['"]"""


def _split(column: Column, separator: str) -> Any:
    rows = pa.array(column.ids, mask=column.ids == MISSING)
    return pc.split_pattern(column.values, separator).take(rows)


def _separates(cells: Texts, separator: str) -> bool:
    """Whether the parts combine freely, unlike those of "Health, beauty" or "food|fruit"."""
    lists = pc.split_pattern(cells, separator)
    parts, lengths = Column.of(lists.flatten()), to_numpy(pc.list_value_length(lists))
    recurring = np.bincount(parts.ids + 1)[1:] > 1
    return bool(lengths.min() < lengths.max() and len(recurring) and recurring.mean() > 2 / 3)


def _truth_values(table: Table, name: str) -> Array:
    column = table.column(name)
    spelt = np.array(pc.utf8_lower(column.values).to_pylist(), object)
    if (odd := ~np.isin(spelt, _YES + _NO)).any():
        row = int(np.argmax(column.ids == odd.argmax()))
        raise DataError(
            f"{table.place(row)}, column {name!r}: with several label columns, each cell is "
            f"1 or 0, not {spelt[odd][0][:40]!r}"
        )
    return np.append(np.isin(spelt, _YES), False)[column.ids]
