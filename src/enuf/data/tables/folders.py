"""Which files of a folder are its table, and the columns that its subfolders stand for."""

import re
from pathlib import Path
from urllib.parse import unquote

from enuf.base.files import open_input
from enuf.data.formats import HEAD_BYTES, TABLE_FORMATS, format_of, looks_tagged
from enuf.data.tables.arrow import pa
from enuf.data.tables.table import Table

_NOTES = re.compile(r"(readme|licen[cs]e|copying|contents|changelog)(\.(txt|md|rst))?|~\$.*")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def without_notes(files: list[Path]) -> list[Path]:
    return [file for file in files if not _NOTES.fullmatch(file.name.lower())]


def data_files(files: list[Path], format: str | None, encoding: str) -> list[Path]:
    """A folder's tables, without the notes that lie beside them."""
    files = without_notes(files)
    names = TABLE_FORMATS if format is None else [format]
    if tables := [file for file in files if format_of(file).name in names]:
        return tables
    if format not in (None, "tagged"):
        return files
    return [file for file in files if looks_tagged(head_of(file, encoding))] or files


def head_of(file: Path, encoding: str) -> str:
    with open_input(file) as stream:
        return stream.read(HEAD_BYTES).decode(encoding, "replace")


def with_partitions(table: Table, file: Path, folder: Path) -> Table:
    """With a column for each folder on the way to the file that is named like label=spam."""
    for part in file.parts[len(folder.parts) : -1]:
        name, equals, value = map(unquote, part.partition("="))
        if name and equals and name not in table.names:
            cell = pa.scalar(None if value == _NO_PARTITION else value, pa.string())
            table = table.with_column(name, pa.chunked_array([pa.repeat(cell, table.rows)]))
    return table
