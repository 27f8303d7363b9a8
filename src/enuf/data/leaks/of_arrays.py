"""X and y, as the search for leaks sees them."""

from typing import Any

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import EnufError
from enuf.data.leaks.holdout import Holdout, Rows
from enuf.data.leaks.of_table import table_holdout
from enuf.data.leaks.order import Series
from enuf.data.tables.arrow import to_cells
from enuf.data.tables.read import read_table
from enuf.data.tables.roles import roles_of
from enuf.data.tables.table import Table

_MOST_COLUMNS = 64
_MOST_CLASSES = 20
_GROUP = "\0group"


def array_holdout(data: tuple[Any, ...], rows: int, groups: Any) -> Holdout:
    """`data` is (X,) or (X, y). Where X is no table, only `groups` hold rows together."""
    label = _label(data[1]) if len(data) == 2 else Series(np.zeros(rows, int), True)
    group = None if groups is None else _ids(np.ravel(groups))
    if (table := _as_table(data[0], rows)) is None:
        return Holdout.of(Rows(label, [], group=group))
    roles = roles_of(table, table.names, lenient=True)
    # The learner sees every column, so a serial number works as a clock.
    roles |= {
        it: "time"
        for it, role in roles.items()
        if role == "id" and table.as_numbers(it) is not None
    }
    if group is None:
        return table_holdout(table, roles, label, np.arange(rows))
    return table_holdout(
        table.with_column(_GROUP, to_cells(group)), roles, label, np.arange(rows), _GROUP
    )


def _as_table(x: Any, rows: int) -> Table | None:
    """Of a wide matrix, random projections are enough to tell the rows apart."""
    if hasattr(x, "tocsr") or (isinstance(x, np.ndarray) and x.ndim > 1 and x.dtype.kind in "biuf"):
        x = x.tocsr() if hasattr(x, "tocsr") else x.reshape(rows, -1)
        if x.shape[1] > _MOST_COLUMNS:
            directions = np.random.default_rng(0).standard_normal((x.shape[1], 4), np.float32)
            x = (
                np.einsum("ij,jk->ik", np.nan_to_num(x), directions)
                if isinstance(x, np.ndarray)
                else x @ directions
            )
        x = x if isinstance(x, np.ndarray) else x.toarray()
    elif not hasattr(x, "columns") and np.isscalar(next(iter(x))):
        x = {"X": x}
    try:
        table = read_table(x)
    except (EnufError, ValueError, TypeError):
        return None
    return table if table.rows == rows else None


def _label(y: Any) -> Series:
    y = y.toarray() if hasattr(y, "toarray") else y
    try:
        values = np.asarray(y)
    except ValueError:  # sequences of unequal length
        return Series(np.zeros(len(y), int), True)
    ids = _ids(values.reshape(len(values), -1)[:, 0])
    is_number = values.dtype.kind in "iuf" and values.ndim == 1 and ids.max() >= _MOST_CLASSES
    is_class = values.dtype.kind != "f" and np.bincount(ids).min() > 1
    return Series(values.astype(float), False) if is_number and not is_class else Series(ids, True)


def _ids(values: Array) -> Integers:
    """Each value's rank among the distinct ones."""
    return np.unique(values.astype(str) if values.dtype == object else values, return_inverse=True)[
        1
    ]
