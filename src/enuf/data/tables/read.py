"""Reading a table from files, folders, a data frame or a mapping of columns."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from enuf.base.errors import DataError, check_choice
from enuf.base.files import find_files, is_folder
from enuf.base.work import report
from enuf.data.decoding import check_encoding
from enuf.data.formats import (
    FORMATS,
    HEAD_BYTES,
    TABLE_FORMATS,
    Format,
    format_of,
    refuse_documents,
    starts_as,
    without_bookkeeping,
)
from enuf.data.tables.delimited import find_delimiter
from enuf.data.tables.file import TableFile
from enuf.data.tables.folders import data_files, head_of, with_partitions
from enuf.data.tables.joining import join_tables
from enuf.data.tables.labelling.class_folders import classes_of
from enuf.data.tables.labelling.token_lists import as_tokens
from enuf.data.tables.records import from_memory
from enuf.data.tables.table import Table, has_names, listed


def read_table(
    source: Any,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    wanted: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    empty_rows: bool = False,
) -> Table:
    """Read paths, a data frame, a mapping of columns, a list of records, or a 2-D array.

    `wanted` names columns that must be there; they also help to find the header under a title.
    `columns` names the columns of a table with no header. If it is empty, they are 1, 2, 3...
    `empty_rows` keeps a spreadsheet's rows of empty cells, so that answers line up with its rows.
    """
    if format is not None:
        check_choice("format", format, TABLE_FORMATS)
    check_encoding(encoding)
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",")]
    if isinstance(source, str | os.PathLike):
        source = [source]
    if isinstance(source, Table):
        tables = [source]
    elif isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        files = [TableFile(path, encoding, wanted, columns, empty_rows) for path in source]
        tables = [table for file in files for table in _read_path(file, format)]
    else:
        tables = [as_tokens(from_memory(source, columns), wanted)]
    filled = [table for table in tables if table.rows]
    if not filled:
        raise DataError(f"{tables[0].name if tables else 'the table'}: there are no rows of data")
    for table in filled:
        for name in wanted:
            table.find(name)
    return join_tables(filled)


def _read_path(given: TableFile, format: str | None) -> list[Table]:
    files, folder = find_files(given.path), Path(given.path)
    if not is_folder(given.path):
        return [_read(given, format)]
    files = without_bookkeeping(given.path, files)
    if not (chosen := data_files(files, format, given.encoding)):
        raise DataError(f"{given.name}: the folder holds no tables")
    if format == "folders" or (format is None and _are_classes(given, chosen)):
        return [_read(given, "folders")]
    tables = [with_partitions(_read(replace(given, path=it), format), it, folder) for it in chosen]
    if skipped := sorted(set(files) - set(chosen)):
        notice = f"left out, as they are not tables: {listed(file.name for file in skipped)}"
        return [replace(table, notices=(*table.notices, notice)) for table in tables]
    return tables


def _are_classes(folder: TableFile, files: list[Path]) -> bool:
    """Whether the files are texts that their folders label, and not tables themselves."""
    classes = classes_of(Path(folder.path), files)
    if len(set(classes.values())) < 2 or folder.columns is not None:
        return False
    first = replace(folder, path=next(iter(classes)))
    if format_of(first.path).reader or not has_names(["text", "label"], folder.wanted):
        return False
    head = head_of(Path(first.path), first.encoding)
    header = re.search(r'(?i)(^|[,;\t|])"?label"?([,;\t|]|$)', head.partition("\n")[0])
    return not header and not any(it.looks_like and it.looks_like(head) for it in FORMATS.values())


def _read(file: TableFile, given: str | None) -> Table:
    report("reading")
    if given is None:
        refuse_documents(file.name, file.start)
    format = FORMATS[given] if given else _format_of(file)
    table = _read_as(file, format)
    named = format_of(file.path)
    if not given and named.name in format.saved_as and not all(map(table.has, file.wanted)):
        plain = _read_as(file, named)  # a field of the tool's own may be the one that is wanted
        return plain if all(map(plain.has, file.wanted)) else table
    return table


def _read_as(file: TableFile, format: Format) -> Table:
    return as_tokens(resolve_name(f"enuf.data.tables.{format.reader}")(file), file.wanted)


def _format_of(file: TableFile) -> Format:
    """By the extension, unless the content shows a format that goes by that extension too."""
    named = format_of(file.path)
    others = [it for it in FORMATS.values() if not named.reader or named.name in it.saved_as]
    for format in others:
        if starts_as(format, file.start):
            return format
    head = file.text.head(HEAD_BYTES) if others else ""
    if head.lstrip().startswith(("[", "{")):  # one record may hold a long text
        head = file.text.head(64 * HEAD_BYTES)
    for format in others:
        if format.looks_like and format.looks_like(head):
            return format
    if named.reader:
        return named
    return FORMATS["csv" if find_delimiter(head) else "columns"]
