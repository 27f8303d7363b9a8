"""PyArrow, which holds the text of tables, and the few conversions to and from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow
import pyarrow.compute

from enuf.base.arrays import MISSING, Array

pa, pc = pyarrow, pyarrow.compute

SAMPLE = 1000
"""How many cells are looked at to rule a kind of column out quickly."""

_NUMBER = r"^-?((0|[1-9]\d{0,14})(\.\d+)?)([eE][-+]?\d\d?)?$"
_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
_SHORTER_TIMES = {
    "T": " ",
    r"(?:(\.\d*[1-9])0+|\.0+)($|[-+Z])": r"\1\2",
    r"(Z|\+00:?00)$": "",
    r"([-+]\d\d)(\d\d)$": r"\1:\2",
    r" 00:00(:00)?$": "",
}

Texts = Any
"""A PyArrow array of strings."""


@dataclass(frozen=True)
class Text:
    """A whole file as UTF-8, held once for both Python and PyArrow."""

    data: bytearray

    @classmethod
    def of(cls, pieces: Iterable[str]) -> Self:
        data = bytearray()
        for piece in pieces:
            data += piece.encode(errors="replace")
        return cls(data)

    @property
    def array(self) -> Texts:
        buffers = [None, pa.py_buffer(np.array([0, len(self.data)])), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), 1, buffers)

    def head(self, size: int) -> str:
        return self.data[:size].decode(errors="ignore")


def to_numpy(array: Any) -> Array:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def to_texts(cells: Any) -> Texts:
    return cells.cast(pa.large_string())


def to_spelling(cells: Any) -> Texts:
    """Cells as a CSV file would have them: whole numbers in full, and a date with no midnight."""
    if pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        integers = pc.if_else(whole, cells, None).cast(pa.int64())
        return pc.coalesce(to_texts(integers), to_texts(pc.if_else(pc.is_nan(cells), None, cells)))
    return _short_times(to_texts(cells)) if pa.types.is_timestamp(cells.type) else to_texts(cells)


def _short_times(texts: Texts) -> Texts:
    for long, short in _SHORTER_TIMES.items():
        texts = pc.replace_substring_regex(texts, long, short)
    return texts


def to_cells(values: Any) -> Any:
    """Any sequence as a chunked array. None and NaN are null, and mixed kinds become text."""
    if isinstance(values, pa.ChunkedArray):
        return values
    values = list(values) if isinstance(values, Iterator) else values  # it may be read twice
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        cells = None
    if cells is None and any(isinstance(value, list) for value in values):
        lists = [it if it is None or isinstance(it, list) else [it] for it in values]
        spelt = [it and list(map(_spelt, it)) for it in lists]
        cells = pa.array(spelt, pa.list_(pa.large_string()))
    # PyArrow cannot spell the kinds that pandas adds to it, such as the intervals of `cut`.
    if cells is None or "extension<" in str(cells.type):
        cells = pa.array([_spelt(value) for value in values], pa.large_string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def is_list(kind: Any) -> bool:
    kinds = pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list
    return any(is_kind(kind) for is_kind in kinds)


def to_lists(cells: Any) -> Any:
    """Each cell as a list of one."""
    values = cells.combine_chunks()
    offsets = pa.array(np.arange(len(values) + 1, dtype=np.int32))
    return pa.chunked_array([pa.ListArray.from_arrays(offsets, values, mask=values.is_null())])


def unlisted(cells: Any) -> Any:
    """Lists as their one item, or null if they have none. If any has several, all stay lists."""
    if not is_list(cells.type):
        return cells
    lengths = to_numpy(pc.list_value_length(cells).fill_null(0))
    if lengths.max(initial=0) > 1:
        return cells
    return pc.list_flatten(cells).take(pa.array(np.cumsum(lengths) - 1, mask=lengths == 0))


def places_in(known: Texts, texts: Texts) -> Array:
    """The place of each text among the known ones, or MISSING.

    A data frame and its CSV spell some values differently: 1 and 1.0, true and True, dates.
    Where one spelling is unknown, the other serves.
    """
    places = pc.index_in(texts, value_set=known)
    if matches(texts.filter(places.is_null()), r"(?i)^(-?\d|true$|false$)").any():
        places = pc.coalesce(places, pc.index_in(_respelt(texts), value_set=_respelt(known)))
    return to_numpy(places.fill_null(MISSING))


def _respelt(texts: Texts) -> Texts:
    numbers = pc.if_else(matches(texts, _NUMBER), texts, None).cast(pa.float64())
    times = _short_times(pc.if_else(matches(texts, _TIME), texts, None))
    truths = pc.if_else(matches(texts, "(?i)^(true|false)$"), pc.ascii_lower(texts), texts)
    return pc.coalesce(to_spelling(numbers), to_texts(times), to_texts(truths))


def ranks(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in rising order, and each key's place among them. Negative is MISSING."""
    span = int(keys.max(initial=0)) + 1
    if span <= 4 * keys.size:  # a table of all possible keys is quicker than hashing
        keys = np.maximum(keys, MISSING)
        seen = np.zeros(span + 1, bool)
        seen[keys] = True
        places = np.cumsum(seen, dtype=np.int32) - 1
        places[MISSING] = MISSING
        return np.flatnonzero(seen[:-1]), places[keys]
    encoded = pc.dictionary_encode(pa.array(keys.ravel()))
    found = to_numpy(encoded.dictionary)
    order = np.argsort(found)[np.count_nonzero(found < 0) :]
    places = np.full(len(found), MISSING, np.int32)
    places[order] = np.arange(len(order))
    return found[order], places[to_numpy(encoded.indices)].reshape(keys.shape)


def matches(texts: Texts, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern).fill_null(False))


def _spelt(value: object) -> str | None:
    """One value as PyArrow would spell a whole column of its kind."""
    if isinstance(value, str):  # JSON allows half of a surrogate pair, but UTF-8 does not
        return value.encode(errors="replace").decode()
    try:
        text: str | None = to_spelling(pa.array([value], from_pandas=True))[0].as_py()
    except (pa.ArrowException, OverflowError, UnicodeError):
        return _spelt(str(value))
    return text
