"""X and y, as scikit-learn's users give them, to a table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from enuf.base.errors import DataError, UsageError
from enuf.data.tables.arrow import to_cells
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table, match_names

_TEXT = "text"


class Layout(NamedTuple):
    """How the training data was given, so that new rows are read in the same way."""

    names: Sequence[str] = ()
    """Its columns. They name those of an array, or of a frame whose columns are only numbered."""
    has_bare_texts: bool = False
    has_label_matrix: bool = False

    @classmethod
    def of(
        cls, X: Any, y: Any, label: str | None, reading: Mapping[str, Any]
    ) -> tuple["Layout", Table, str]:
        """Also the table, and the name of its label."""
        if y is None and label is not None:
            table = read_table(X, wanted=wanted_labels(label), **reading)
            return cls([name for name in table.names if name != label]), table, label
        y = (
            np.asarray(y.toarray() if hasattr(y, "toarray") else y)
            if not isinstance(y, list)
            else y
        )
        is_bare = _is_texts(X) and len(X) == len(y)
        table = read_table({_TEXT: X} if is_bare else _dense(X), **reading)
        names = [name for name in table.names if name != label]
        is_matrix = getattr(y, "ndim", 1) == 2 and y.shape[1] > 1
        label = label or next(
            it for it in (f"label{n or ''}" for n in count()) if not match_names(it, names)
        )
        if is_matrix:
            label = ",".join(f"{label}.{place}" for place in range(y.shape[1]))
        layout = cls(names, is_bare, is_matrix)
        return layout, layout._with_labels(table, label, y), label

    def read(
        self,
        X: Any,
        y: Any,
        label: str | None,
        needed: Sequence[str],
        reading: Mapping[str, Any],
        owner: str,
    ) -> Table:
        """With a `label`, the table has that column too."""
        X = _dense(X)
        if self.has_bare_texts and _is_texts(X):
            X = {_TEXT: X}
        elif self.names and _is_numbered(X) and (label is None or y is not None):
            if (width := np.shape(X)[1]) != len(self.names):
                raise DataError(
                    f"X has {width} features, but {owner} is expecting "
                    f"{len(self.names)} features as input"
                )
            columns = (
                [it for _, it in X.items()]
                if hasattr(X, "iloc")
                else np.asarray(X, None if hasattr(X, "dtype") else object).T
            )
            X = dict(zip(self.names, columns, strict=True))
        wanted = [*wanted_labels(label), *needed] if label is not None and y is None else needed
        table = read_table(X, wanted=wanted, **reading)
        return table if label is None or y is None else self._with_labels(table, label, y)

    def _with_labels(self, table: Table, label: str, y: Any) -> Table:
        y = y if isinstance(y, list) else np.asarray(y.toarray() if hasattr(y, "toarray") else y)
        if len(y) != table.rows:
            raise DataError(f"there are {table.rows:,} rows, but {len(y):,} labels")
        if self.has_label_matrix:
            labels = dict(zip(label.split(","), map(to_cells, np.transpose(y)), strict=True))
            return replace(table, cells=table.cells | labels)
        return table.with_column(label, to_cells(y if isinstance(y, list) else np.ravel(y)))


def wanted_labels(label: str) -> list[str]:
    """A name with a comma may be one column or several, which only the table can tell."""
    return [] if "," in label else [label]


def not_fitted() -> Exception:
    """An error that is ours and scikit-learn's at once."""
    from sklearn.exceptions import NotFittedError

    kind: type[Exception] = type("NotFittedError", (UsageError, NotFittedError), {})
    return kind("the model is not fitted yet: call fit first")


def _is_texts(X: Any) -> bool:
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_flat and isinstance(next(iter(X), None), str) and not os.path.isfile(next(iter(X)))  # noqa: PTH113


def _is_numbered(X: Any) -> bool:
    if hasattr(X, "iloc"):
        return X.ndim == 2 and not any(isinstance(name, str) for name in X.columns)
    is_rows = isinstance(X, list | tuple) and isinstance(
        next(iter(X), None), list | tuple | np.ndarray
    )
    return is_rows or (isinstance(X, np.ndarray) and X.ndim == 2)


def _dense(X: Any) -> Any:
    if hasattr(X, "toarray"):
        raise UsageError("sparse input is not supported: give the texts or the columns themselves")
    is_array_like = hasattr(X, "__array__") and not hasattr(X, "columns") and not hasattr(X, "iloc")
    return np.asarray(X) if is_array_like else X
