"""A pool of unlabelled rows, a batch at a time, each row also as it was written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from enuf.base.errors import DataError, UsageError
from enuf.base.files import display_name, files_of
from enuf.data.decoding import read_lines
from enuf.data.formats import format_of
from enuf.data.tables.arrow import Text, pa, pc, to_numpy
from enuf.data.tables.delimited import read_delimited
from enuf.data.tables.file import TableFile
from enuf.data.tables.read import read_table
from enuf.data.tables.records import read_records
from enuf.data.tables.table import Table, unreadable

_BATCH_ROWS = 1 << 14
_LONGEST_RECORD = 1 << 24
_OPENS = re.compile(r'(^|[,;\t|]) *"([^"]|"")*$')


class Batch(NamedTuple):
    table: Table
    written: Any
    """A PyArrow array of the rows' lines, or a table of Parquet's rows, or of rows in memory."""
    header: str | None = None
    """The line that names the columns, where the format has one."""


@dataclass(frozen=True)
class _Piece(TableFile):
    """Some lines of a file, which a reader takes for all of it."""

    lines: Sequence[str] = field(default=())

    @cached_property
    def text(self) -> Text:
        return Text.of(["\n".join(self.lines), "\n"])


def batches(
    source: Any, columns: Sequence[str], format: str | None, encoding: str
) -> Iterator[Batch]:
    """`columns` are those that the model reads. If it is just one, lines of text will do."""
    if not (paths := files_of(source)):
        is_texts = isinstance(source, Sequence) and all(isinstance(it, str) for it in source)
        table = read_table(
            {columns[0]: source} if is_texts else source, wanted=columns, empty_rows=True
        )
        yield Batch(table, pa.array(source) if is_texts else pa.table(table.cells))
    for path in paths or ():
        name = format_of(path, format).name
        if name == "parquet":
            yield from _of_parquet(path)
        elif name in ("csv", "tsv"):
            yield from _of_delimited(path, columns, encoding)
        elif name == "jsonl" or (name == "text" and len(columns) == 1):
            for lines in (
                kept
                for each in read_lines(path, encoding)
                if (kept := list(filter(str.strip, each)))
            ):
                piece = _Piece(path, encoding, columns, None, True, lines)
                table = (
                    read_records(piece)
                    if name == "jsonl"
                    else read_table({columns[0]: lines}, empty_rows=True)
                )
                yield _checked(Batch(table, pa.array(lines, pa.large_string())))
        else:
            raise UsageError(
                f"{display_name(path)}: a pool for this model is CSV, TSV, JSONL or Parquet, "
                f"not {name}"
            )


def _of_parquet(path: Path) -> Iterator[Batch]:
    from pyarrow.parquet import ParquetFile

    try:
        for rows in ParquetFile(path).iter_batches(_BATCH_ROWS):
            whole = pa.Table.from_batches([rows])
            yield Batch(
                replace(read_table(whole, empty_rows=True), files={0: display_name(path)}), whole
            )
    except (pa.ArrowException, OSError) as error:
        raise unreadable(display_name(path), "Parquet file", error) from None


def _of_delimited(path: Path, columns: Sequence[str], encoding: str) -> Iterator[Batch]:
    header: list[str] = []
    for records in _records(path, encoding):
        table = read_delimited(_Piece(path, encoding, columns, None, True, header + records))
        if not table.rows:
            header += records
            continue
        places = table.lines.astype(np.int64) - 1 - len(header)
        header = header or records[: places[0]]
        yield _checked(
            Batch(
                table,
                pa.array(records, pa.large_string()).take(places[places < len(records)]),
                header[-1] if header else None,
            )
        )


def _records(path: Path, encoding: str) -> Iterator[list[str]]:
    """A line that opens a quoted cell goes on until the cell is closed."""
    held: list[str] = []
    for lines in read_lines(path, encoding):
        lines = held + lines
        array = pa.array(lines, pa.large_string())
        ends = np.flatnonzero(~_are_open(array)) + 1
        held = lines[ends[-1] if len(ends) else 0 :]
        if sum(map(len, held)) > _LONGEST_RECORD:
            raise DataError(f"{display_name(path)}: a quotation mark is never closed")
        whole = (
            lines
            if len(ends) == len(lines)
            else ["\n".join(lines[a:b]) for a, b in pairwise([0, *ends])]
        )
        if records := list(filter(str.strip, whole)):
            yield records
    if held:
        yield held


def _are_open(lines: Any) -> Any:
    """Whether each line ends inside quotes. Outside them, a mark within a cell is only a sign."""
    is_odd, found, inside = (
        to_numpy(pc.count_substring(lines, '"')) % 2 == 1,
        np.zeros(len(lines), bool),
        None,
    )
    for line in np.flatnonzero(is_odd).tolist():
        if inside is not None:
            found[inside:line], inside = True, None
        elif _OPENS.search(lines[line].as_py()):
            inside = line
    found[len(found) if inside is None else inside :] = True
    return found


def _checked(batch: Batch) -> Batch:
    if batch.table.rows != len(batch.written):
        raise DataError(
            f"{batch.table.name}: its rows are not one to a line; save it as CSV or JSONL"
        )
    return batch
