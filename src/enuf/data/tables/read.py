"""Reading a table from files, folders, a data frame or a mapping of columns."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError, check_choice
from enuf.base.files import PathName, display_name, find_files, format_suffix, open_input
from enuf.base.work import report
from enuf.data.decoding import check_encoding, read_text
from enuf.data.tables.annotated import looks_tagged, read_columns, read_conllu, read_tagged
from enuf.data.tables.arrow import Text, pa, to_texts
from enuf.data.tables.records import from_memory, read_parquet, read_records
from enuf.data.tables.spreadsheets import find_delimiter, read_delimited, read_workbook
from enuf.data.tables.table import Table, listed, match_names

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "conllu", "tagged", "columns")
_EXTENSIONS = {f".{name}": name for name in FORMATS} | {
    ".ndjson": "jsonl", ".json": "jsonl", ".pq": "parquet", ".tab": "tsv", ".xlsm": "xlsx",
}  # fmt: skip
_NOT_DATA = re.compile(r"(readme|licen[cs]e|copying|contents|changelog)(\.(txt|md|rst))?|~\$.*")
_MAGIC = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}
_HEAD = 1 << 14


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
        check_choice("format", format, FORMATS)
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
            chosen = _data_files(files, format, encoding) if Path(path).is_dir() else files
            if not chosen:
                raise DataError(f"{path}: the folder holds no tables")
            skipped += sorted(set(files) - set(chosen))
            tables += [_read_file(file, format, encoding, wanted, columns) for file in chosen]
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
    named = {file: _EXTENSIONS.get(format_suffix(file)) for file in files}
    if tables := [file for file in files if named[file] and format in (None, named[file])]:
        return tables
    if format not in (None, "tagged"):
        return files

    def is_tagged(file: Path) -> bool:
        with open_input(file) as stream:
            return looks_tagged(stream.read(_HEAD // 8).decode(encoding, "replace"))

    return [file for file in files if is_tagged(file)] or files


def _read_file(
    path: PathName,
    format: str | None,
    encoding: str,
    wanted: Sequence[str],
    columns: Sequence[str] | None,
) -> Table:
    report("reading")
    name = display_name(path)
    format = format or _EXTENSIONS.get(format_suffix(path)) or _binary_format(path)
    if format == "xls":
        raise DataError(f"{name}: an old Excel file; save it as .xlsx or CSV")
    if format in ("parquet", "xlsx"):
        with open_input(path) as stream:
            data = stream.read()
        if format == "parquet":
            return read_parquet(data, name)
        return read_workbook(data, name, wanted, columns)
    text = Text.of(read_text(path, encoding))
    match format or _guess_format(text.head(_HEAD)):
        case "jsonl":
            return read_records(text, name)
        case "conllu":
            return read_conllu(text, name)
        case "tagged":
            return read_tagged(text, name)
        case "columns":
            return read_columns(text, name, wanted, columns)
    return read_delimited(text, name, wanted, columns)


def _binary_format(path: PathName) -> str | None:
    if not Path(path).is_file():  # a pipe can be read only once
        return None
    with open_input(path) as stream:
        return _MAGIC.get(stream.read(4))


def _guess_format(head: str) -> str:
    """The format of a file whose extension does not say."""
    if re.match(r'\s*\{\s*"', head):
        return "jsonl"
    if re.search(r"(?m)^1(\t[^\t\n]+){9}$", head) and re.match(r"\s*(#|1[\t-])", head):
        return "conllu"
    if looks_tagged(head[: _HEAD // 8]):
        return "tagged"
    return "csv" if find_delimiter(head) else "columns"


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
