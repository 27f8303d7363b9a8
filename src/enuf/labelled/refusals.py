"""Tables on which any forecast would mislead."""

import numpy as np

from enuf.base.arrays import Array, Bytes
from enuf.base.errors import DataError
from enuf.data.tables.roles import is_serial
from enuf.data.tables.table import Table
from enuf.labelled.columns import Columns
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import Category, Field
from enuf.labelled.labels import Labels

_LEAST_ROWS, _LEAST_MISSES = 20, 25
_SAMPLE = 100_000
_UNEXPLAINED = 0.005
_OWN_LABELS = 0.8


def check_learnable(columns: Columns, features: Features, labels: Labels, is_sure: bool) -> None:
    """`is_sure` means that an option said what kind of label it is."""
    name, rows = columns.table.name, np.flatnonzero(labels.known)
    if not (is_sure and labels.kind == "numbers"):
        check_not_id(columns.table, labels)
    if columns.is_named or len(features.fields) < 2 or labels.kind not in ("classes", "numbers"):
        return
    rows = rows[:: 1 + len(rows) // _SAMPLE]
    for field, level in zip(features.tabular, features.levels.level, strict=True):
        if _gives_away(field, level[rows], labels.values[rows], labels.kind == "classes"):
            raise DataError(
                f"{name}: column {field.name!r} gives the label away. Leave it out with --ignore, "
                "or list it in --features if new rows will have it too"
            )


def check_not_id(table: Table, labels: Labels) -> None:
    if labels.kind == "numbers":
        is_id = _is_row_number(labels.values[labels.known])
    else:
        most = max(_OWN_LABELS * np.count_nonzero(labels.known), _LEAST_ROWS)
        is_id = labels.kind != "sets" and len(labels.names) > most
    if is_id:
        is_numeric = table.as_numbers(labels.column) is not None
        raise DataError(
            f"{table.name}: nearly every row has its own value in column {labels.column!r}, as "
            f"with an id{'; if it is a quantity, say --metric rmse' * is_numeric}"
        )


def _is_row_number(numbers: Array) -> bool:
    return is_serial(numbers, if_sorted=False) and len(np.unique(numbers)) == len(numbers)


def _gives_away(field: Field, level: Bytes, label: Array, has_classes: bool) -> bool:
    """Whether its level alone settles the label: as a code for it, or by rising with it."""
    rank, sizes = np.unique(label, return_inverse=True)[1], np.bincount(level)
    if len(label) - np.bincount(rank).max() < _LEAST_MISSES or np.count_nonzero(sizes) < 2:
        return False
    if not has_classes:
        ranks = [_mid_ranks(level), _mid_ranks(rank)]
        return not isinstance(field, Category) and bool(abs(np.corrcoef(ranks)[0, 1]) > 0.9995)
    cells = np.bincount(level * (rank.max() + 1) + rank, minlength=len(sizes) * (rank.max() + 1))
    cells = cells.reshape(len(sizes), -1)[sizes > 0]
    if len(label) - cells.max(axis=1).sum() > _UNEXPLAINED * (len(label) - cells.sum(axis=0).max()):
        return False
    if isinstance(field, Category):
        return len(cells) <= len(label) / 5
    return bool(np.count_nonzero(np.diff(cells.argmax(axis=1))) <= cells.shape[1])


def _mid_ranks(ids: Array) -> Array:
    sizes = np.bincount(ids)
    return np.asarray(np.cumsum(sizes) - sizes / 2)[ids]
