"""Tables whose cells have kinds: JSON, Parquet, data frames and other Python objects."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from enuf.base.errors import DataError, UsageError
from enuf.data.tables.arrow import pa, pc, to_cells, to_texts, unlisted
from enuf.data.tables.file import TableFile
from enuf.data.tables.table import Table, check_shape, has_names, listed, named, unreadable

_FILLED = re.compile(r"\S")


def read_parquet(file: TableFile) -> Table:
    from pyarrow import parquet

    data, name = file.binary(), file.name
    try:
        table = parquet.ParquetFile(pa.BufferReader(data)).read()
        table.validate(full=True)  # reading does not check that text is UTF-8
        return _from_arrow(_with_tag_names(table), name)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise unreadable(name, "Parquet file", error) from None


def _with_tag_names(table: Any) -> Any:
    """Hugging Face saves tags as numbers, and their names beside the schema."""
    for place, title in enumerate(table.column_names):
        with suppress(LookupError, TypeError, ValueError):
            feature = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"][title]
            names, lists = pa.array(feature["feature"]["names"]), table[place].combine_chunks()
            tags = names.take(pc.if_else(pc.less(lists.values, 0), None, lists.values))
            table = table.set_column(place, title, type(lists).from_arrays(lists.offsets, tags))
    return table


def read_records(file: TableFile) -> Table:
    from pyarrow import json as arrow_json

    with suppress(pa.ArrowException, UnicodeError):  # PyArrow refuses a field whose kind varies
        table = flattened(arrow_json.read_json(pa.BufferReader(file.text.data)))
        table.validate(full=True)
        if len(table) > 1 and not any(map(_rewritten, table.columns)):
            return _from_arrow(table, file.name)
    records = parse_records(file)
    rows = _unwrapped(records[0], file.wanted) if len(records) == 1 else records
    return from_records(rows, file.name)


def parse_records(file: TableFile) -> list[dict[str, Any]]:
    """The JSON objects that follow one another, or that an array holds."""
    text, decode = file.text.data.decode(), json.JSONDecoder().raw_decode
    records, end = [], 0

    def refusal(at: int, cause: str) -> DataError:
        line = text.count("\n", 0, min(at, len(text.rstrip()))) + 1
        return DataError(f"{file.name}, line {line}: {cause}")

    while start := _FILLED.search(text, end):
        try:
            found, end = decode(text, start.start())
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too long or too deep")
            raise refusal(getattr(error, "pos", start.start()), f"not JSON ({cause})") from None
        found = found if isinstance(found, list) else [found]
        if not all(isinstance(record, dict) for record in found):
            raise refusal(start.start(), "not a JSON object")
        records += found
    return records


def _unwrapped(only: dict[str, Any], wanted: Sequence[str]) -> list[dict[str, Any]]:
    """The rows in a file's one object: its one list of records, or pandas's columns."""
    values = list(only.values())
    lists = [it for it in values if isinstance(it, list) and it and all(map(_is_record, it))]
    if len(lists) == 1 and not (wanted and has_names(list(only), wanted)):
        return lists[0]
    keys = {tuple(it) if _is_record(it) else () for it in values}
    if len(keys) == 1 and (rows := keys.pop()) and all(map(str.isdigit, rows)):
        return [{title: column[row] for title, column in only.items()} for row in rows]
    return [only]


def _is_record(value: object) -> bool:
    return isinstance(value, dict)


def from_records(records: Sequence[Mapping[str, Any]], name: str) -> Table:
    try:
        return _from_columns(_by_column(records, name), name)
    except RecursionError:
        raise DataError(f"{name}: the records are nested too deeply") from None


def _rewritten(column: Any) -> bool:
    """PyArrow turns JSON's dates into times, and its longest whole numbers into floats."""
    if pa.types.is_floating(column.type):
        return bool(pc.any(pc.greater_equal(pc.abs(column), 2.0**63)).as_py())
    return bool(pa.types.is_timestamp(column.type))


def from_memory(source: Any, columns: Sequence[str] | None) -> Table:
    name = "the table"
    if hasattr(source, "columns") and hasattr(source, "iloc"):  # pandas, whose kinds may be mixed
        source = named(source.items())
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        return _from_arrow(pa.table(source), name)
    elif isinstance(source, Sequence) and all(isinstance(row, Mapping) for row in source):
        source = _by_column(source, name)
    elif not isinstance(source, Mapping):
        grid = source if isinstance(source, np.ndarray) else np.array(source, object)
        if grid.ndim != 2 or (columns and len(columns) != grid.shape[1]):
            raise UsageError(
                "a table is a path, a data frame, a mapping of columns, or rows of equal length "
                "with a cell for each column"
            )
        source = dict(zip(columns or range(1, grid.shape[1] + 1), grid.T, strict=True))
    return _from_columns(source, name)


def _by_column(records: Sequence[Mapping[str, Any]], name: str) -> dict[str, list[Any]]:
    titles = dict.fromkeys(title for record in records for title in record)
    check_shape(name, len(records), len(titles), sum(map(len, records)))
    columns: dict[str, list[Any]] = {}
    for title in titles:
        values = [record.get(title) for record in records]
        title = str(title).encode(errors="replace").decode()
        if any(map(_is_record, values)) and all(_is_record(it) or it is None for it in values):
            inner = _by_column([value or {} for value in values], name)
            columns |= {f"{title}.{field}": column for field, column in inner.items()}
        else:
            columns[title] = values
    return columns


def _from_columns(columns: Mapping[Any, Any], name: str) -> Table:
    for title, values in columns.items():
        if isinstance(values, str | bytes) or not hasattr(values, "__iter__"):
            raise UsageError(f"{name}: column {title!r} must be a sequence, with a cell a row")
    cells = {str(title): to_cells(values) for title, values in columns.items()}
    if len({len(column) for column in cells.values()}) > 1:
        lengths = listed(f"{title} has {len(column)}" for title, column in cells.items())
        raise DataError(f"{name}: the columns differ in length: {lengths}")
    return _from_arrow(pa.table(cells), name)


def _from_arrow(table: Any, name: str) -> Table:
    table = flattened(table)
    cells = named(zip(table.column_names, map(_plain, table.columns), strict=True))
    cells |= {
        title: unlisted(cells[title])
        for title in ("label", "labels")
        if title in cells and "tokens" not in cells
    }
    return Table(cells, np.arange(1, len(table) + 1, dtype=np.uint32), {0: name}, decimal=".")


def _plain(column: Any) -> Any:
    """Categories as their values, and the other kinds of text and float as the usual ones."""
    if pa.types.is_dictionary(column.type):
        values = [_plain(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(values or [pa.nulls(0)])
    if pa.types.is_float16(column.type):
        return column.cast(pa.float32())
    return to_texts(column) if pa.types.is_string_view(column.type) else column


def flattened(table: Any) -> Any:
    """Nested fields as outer.inner. PyArrow opens one level at a time."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table
