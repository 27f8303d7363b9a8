"""PyArrow, which holds the text of tables, and the few conversions to and from it."""

from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Array
from enuf.base.errors import DataError, import_extra

pa = import_extra("pyarrow", "tables")
pc = import_extra("pyarrow.compute", "tables")

Texts = Any
"""A PyArrow array of strings."""


def to_numpy(array: Any) -> Array:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def to_texts(cells: Any) -> Texts:
    return cells.cast(pa.large_string())


def to_cells(values: Any) -> Any:
    """Any sequence as a chunked array. None and NaN are null, and mixed kinds become text."""
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        cells = pa.array([_spelt(value) for value in values], pa.large_string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def places_in(known: Texts, texts: Texts) -> Array:
    """The place of each text among the known ones, or MISSING."""
    return to_numpy(pc.index_in(texts, value_set=known).fill_null(MISSING))


def matches(texts: Texts, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern).fill_null(False))


def decode(data: bytes, name: str, encoding: str) -> str:
    """A file's text, with no byte-order mark and with plain line ends."""
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"{name}, line {line}: not {encoding} text; name its encoding with --encoding"
        ) from None
    if "\0" in text[:4]:
        raise DataError(f"{name}, line 1: not {encoding} text; name its encoding with --encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _spelt(value: object) -> str | None:
    """One value as PyArrow would spell a whole column of its kind."""
    try:
        text: str | None = to_texts(pa.array([value], from_pandas=True))[0].as_py()
    except (pa.ArrowException, OverflowError):
        return str(value)
    return text
