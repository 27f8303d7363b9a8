"""What a column holds. It is judged by its values, never by its name."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.errors import DataError
from enuf.base.work import parallel_map
from enuf.data.tables.arrow import matches, pa, pc, to_numpy, to_texts
from enuf.data.tables.table import Table

Role = Literal["number", "category", "text", "vector", "date", "time", "id", "records", "constant"]
"""A `time` says when the row came, so new rows have later ones. A `date` is like a birthday."""

_LEAST_ROWS = 20
_SAMPLE = 2000
_CODE = r"^[-\w.:/#{}+=@]*\d[-\w.:/#{}+=@]*$"
_LONGEST_CODE = 64
_FEW_VALUES = 30
_SENTENCE_BYTES = 24
_GENERATION = 25 * 365.25 * 86400
_EPOCH = 0.9e9, 2.2e9  # Unix times of 1998 to 2039
_WRITTEN_LIST = r"^\s*\[\s*[-+.\d]+[-+.\deE]*[,\s][-+.\deE,\s]+\]\s*$"


def roles_of(table: Table, names: Sequence[str], *, lenient: bool = False) -> dict[str, Role]:
    """Be `lenient` with columns that we do not learn from, whose odd cells can do no harm."""

    def role(name: str) -> Role:
        with suppress(*[DataError] * lenient):
            return role_of(table, name)
        return "category" if table.is_flat(name) else "records"

    return dict(zip(names, parallel_map(role, names), strict=True))


def numbers_or_times(table: Table, name: str, mark: str | None = None) -> Floats:
    """With NaN for a gap. Anything else is refused."""
    found = table.as_numbers(name, mark)
    found = table.as_times(name) if found is None else found
    found = table.numbers(name) if found is None else found  # which names the cell at fault
    return np.where(np.isfinite(found), found, np.nan)


def role_of(table: Table, name: str) -> Role:
    kind = table.cells[name].type
    if pa.types.is_nested(kind):
        if not hasattr(kind, "value_type") or pa.types.is_nested(kind.value_type):
            return "records"
        return "text" if vectors_in(table, name) is None else "vector"
    if (numbers := table.as_numbers(name)) is not None:
        known = numbers[np.isfinite(numbers)]
        if not len(known) or not (np.ptp(known) or len(known) < len(numbers)):
            return "constant"
        return "time" if _is_unix_time(known) else "id" if is_serial(known) else "number"
    if not np.ptp(table.column(name).ids):
        return "constant"
    if (times := table.as_times(name)) is not None:
        known = times[np.isfinite(times)]
        return "time" if np.ptp(known) < _GENERATION or _is_sorted(known) else "date"
    if vectors_in(table, name) is not None:
        return "vector"
    return "id" if _is_code(table, name) else "text" if _is_text(table, name) else "category"


def is_serial(numbers: Floats, *, if_sorted: bool = True) -> bool:
    """Distinct whole numbers that are in order, or that leave too few gaps to be measurements."""
    if len(numbers) < _LEAST_ROWS or (numbers != np.round(numbers)).any():
        return False
    gaps = np.diff(np.sort(numbers))
    if np.count_nonzero(gaps) < 0.95 * len(gaps):
        return False
    return (if_sorted and _is_sorted(numbers)) or bool(np.median(gaps) <= 3)


def vectors_in(table: Table, name: str) -> Floats | None:
    """A row for each row, if the cells are lists of numbers or are written as such.

    An empty cell gives NaN.
    """
    cells = table.cells[table.find(name)].combine_chunks()
    try:
        if not pa.types.is_nested(cells.type):
            texts = pc.if_else(pc.equal(to_texts(cells), ""), None, to_texts(cells))
            if not pc.all(pc.match_substring_regex(texts[:100], _WRITTEN_LIST)).as_py():
                return None
            cells = pc.split_pattern_regex(pc.utf8_trim(texts, "[] \n"), r"[,\s]+")
        numbers = to_numpy(cells.flatten().cast(pa.float32(), safe=False))
    except (pa.ArrowException, TypeError, AttributeError):
        return None
    lengths = to_numpy(pc.list_value_length(cells).fill_null(0))
    if not (width := int(lengths.max())):
        return None
    if (odd := (lengths != width) & (lengths > 0)).any():
        raise DataError(
            f"{table.place(int(odd.argmax()))}, column {name!r}: a list of {lengths[odd][0]:,} "
            f"numbers, where others have {width:,}; leave the column out with --ignore"
        )
    vectors = np.full((table.rows, width), np.nan, np.float32)
    vectors[lengths > 0] = np.where(np.isfinite(numbers), numbers, np.nan).reshape(-1, width)
    return vectors


def _is_unix_time(numbers: Floats) -> bool:
    """In seconds or milliseconds."""
    least, most = numbers.min(), numbers.max()
    fits = any(_EPOCH[0] * unit < least < most < _EPOCH[1] * unit for unit in (1, 1000))
    return fits and len(numbers) >= _LEAST_ROWS


def _is_sorted(numbers: Floats) -> bool:
    steps = np.sign(np.diff(numbers))
    changes = np.count_nonzero(steps)
    return bool(changes > 4 and abs(steps.sum()) >= 0.9 * changes)


def _is_code(table: Table, name: str) -> bool:
    """Whether nearly every row has its own value, and those are one word with digits in it."""
    column = table.column(name)
    if table.rows < _LEAST_ROWS or len(column.values) < 0.9 * np.count_nonzero(column.ids >= 0):
        return False
    sample = column.values[:_SAMPLE]
    return bool(
        (matches(sample, _CODE) & ~matches(sample, f".{{{_LONGEST_CODE + 1}}}")).mean() > 0.9
    )


def _is_text(table: Table, name: str) -> bool:
    """Whether new rows will often bring new values, whose parts are then all there is to go by."""
    column = table.column(name)
    seen = np.bincount(column.ids + 1)[1:]
    if len(seen) < 2:
        return False
    values = column.values[:_SAMPLE]
    novel = np.count_nonzero(seen == 1) / seen.sum()  # by Good-Turing
    phrases = matches(values, r"\S\s+\S+\s+\S").mean() > 0.5
    long = phrases or to_numpy(pc.binary_length(values)).mean() > _SENTENCE_BYTES
    return bool(novel > 0.5 or (long and (len(seen) > _FEW_VALUES or novel > 0.1)))
