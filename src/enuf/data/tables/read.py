"""Reading a table from files, folders, a data frame or a mapping of columns."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError, check_choice
from enuf.base.files import find_files, is_folder, open_input
from enuf.base.work import report
from enuf.data.decoding import check_encoding
from enuf.data.formats import (
    FORMATS,
    HEAD_BYTES,
    TABLE_FORMATS,
    Format,
    format_of,
    looks_tagged,
    refuse_documents,
    starts_as,
)
from enuf.data.tables.arrow import pa, to_texts
from enuf.data.tables.file import TableFile
from enuf.data.tables.records import from_memory
from enuf.data.tables.spreadsheets import find_delimiter
from enuf.data.tables.table import Table, listed, match_names

_NOT_DATA = re.compile(r"(readme|licen[cs]e|copying|contents|changelog)(\.(txt|md|rst))?|~\$.*")


def read_table(
    source: Any,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    wanted: Sequence[str] = (),
    columns: Sequence[str] | None = None,
) -> Table:
    """Read paths, a data frame, a mapping of columns, a list of records, or a 2-D array.

    `wanted` names columns that must be there; they also help to find the header under a title.
    `columns` names the columns of a table with no header. If it is empty, they are 1, 2, 3...
    """
    if format is not None:
        check_choice("format", format, TABLE_FORMATS)
    check_encoding(encoding)
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",")]
    if isinstance(source, str | os.PathLike):
        source = [source]
    skipped: list[Path] = []
    if isinstance(source, Table):
        tables = [source]
    elif isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        tables = []
        for path in source:
            files = find_files(path)
            chosen = _data_files(files, format, encoding) if is_folder(path) else files
            if not chosen:
                raise DataError(f"{path}: the folder holds no tables")
            skipped += sorted(set(files) - set(chosen))
            tables += [_read(TableFile(file, encoding, wanted, columns), format) for file in chosen]
    else:
        tables = [from_memory(source, columns)]
    filled = [table for table in tables if table.rows]
    if not filled:
        raise DataError(f"{tables[0].name if tables else 'the table'}: there are no rows of data")
    for table in filled:
        for name in wanted:
            table.find(name)
    table = join_tables(filled)
    if skipped:
        notice = f"left out, as they are not tables: {listed(file.name for file in skipped)}"
        return replace(table, notices=(notice,))
    return table


def _data_files(files: list[Path], format: str | None, encoding: str) -> list[Path]:
    """A folder's tables, without the notes that lie beside them."""
    files = [file for file in files if not _NOT_DATA.fullmatch(file.name.lower())]
    names = TABLE_FORMATS if format is None else [format]
    if tables := [file for file in files if format_of(file).name in names]:
        return tables
    if format not in (None, "tagged"):
        return files

    def is_tagged(file: Path) -> bool:
        with open_input(file) as stream:
            return looks_tagged(stream.read(HEAD_BYTES).decode(encoding, "replace"))

    return [file for file in files if is_tagged(file)] or files


def _read(file: TableFile, given: str | None) -> Table:
    report("reading")
    if given is None:
        refuse_documents(file.name, file.start)
    format = format_of(file.path, given)
    reader = format.reader or _format_by_content(file).reader
    table: Table = resolve_name(f"enuf.data.tables.{reader}")(file)
    return table


def _format_by_content(file: TableFile) -> Format:
    for format in FORMATS.values():
        if starts_as(format, file.start):
            return format
    head = file.text.head(HEAD_BYTES)
    for format in FORMATS.values():
        if format.looks_like and format.looks_like(head):
            return format
    return FORMATS["csv" if find_delimiter(head) else "columns"]


def join_tables(tables: list[Table]) -> Table:
    """The rows of each table in turn, in the columns that they all have."""
    if len(tables) == 1:
        return tables[0]
    cells = {}
    for title in tables[0].names:
        if all(len(match_names(title, table.names)) == 1 for table in tables):
            parts = [table.cells[table.find(title)] for table in tables]
            with suppress(pa.ArrowException):  # lists of different kinds
                if len({part.type for part in parts}) > 1:
                    parts = [to_texts(part) for part in parts]
                chunks = [chunk for part in parts for chunk in part.chunks]
                cells[title] = pa.chunked_array(chunks)
    firsts = offsets_of(np.array([table.rows for table in tables]))[:-1]

    def starts(parts: list[Integers | None]) -> Integers | None:
        if all(part is None for part in parts):
            return None
        pairs = zip(firsts, parts, strict=True)
        return np.concatenate([[first] if part is None else first + part for first, part in pairs])

    return Table(
        cells,
        np.concatenate([table.lines for table in tables]),
        {int(first): table.name for first, table in zip(firsts, tables, strict=True)},
        starts([table.sentences for table in tables]),
        starts([table.documents for table in tables]),
        decimal=tables[0].decimal,
    )
