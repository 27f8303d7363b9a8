"""Tables as spreadsheets save them: delimited text and .xlsx, perhaps under a title."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from enuf.base.errors import DataError, import_extra
from enuf.data.tables.arrow import matches, pa, pc, to_cells, to_numpy, to_texts
from enuf.data.tables.file import TableFile
from enuf.data.tables.table import Table, check_shape, has_names, named, unreadable

Row = Sequence[Any]

_DELIMITERS = "\t;,|"
MOST_COLUMNS = 1 << 14  # as in Excel. Each costs PyArrow several kilobytes, however few the rows.
_HEAD_ROWS = 100
_SHEET_ROWS = 1 << 20  # all that Excel has; openpyxl makes up the rows before any that a file names
_HEAD_BYTES = 1 << 20
_LONGEST_CELL = 2**31 - 1


def read_delimited(file: TableFile) -> Table:
    text, name = file.text, file.name
    start, whole = text.head(_HEAD_BYTES), text.array
    delimiter = find_delimiter(start) or ","
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" \n{delimiter}][^\n{delimiter}]*)?)'
    regular = b'"' not in text.data or matches(whole, rf"\A{cell}(?:[\n{delimiter}]{cell})*\z")[0]
    # Tab-separated corpora have quotation marks as words, and spreadsheets use them for quoting.
    quoted = delimiter != "\t" or (regular and not matches(whole, r'(?m)(^|\t)"(\t|$)')[0])
    head = _head(start, delimiter, quoted)
    above, header = _find_header(head, file.wanted, file.columns)
    if len(header) > MOST_COLUMNS:
        raise DataError(f"{name}: {len(header):,} columns, where the limit is {MOST_COLUMNS:,}")
    body = None
    if regular or not quoted:
        with suppress(pa.ArrowInvalid):  # ragged rows or huge cells: take the slow road
            body = _parse_quickly(text.data, delimiter, quoted, above, len(header))
    if body is None:
        body = _columns_of(list(_rows(text.data.decode(), name, delimiter, quoted))[above:], name)
    return _table(name, header, body, above, "," if delimiter == ";" else ".")


def read_workbook(file: TableFile) -> Table:
    """The first sheet that has the wanted columns, or else the first that has a table."""
    openpyxl = import_extra("openpyxl", "tables")
    data, name, wanted = file.binary(), file.name, file.wanted
    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
                sheet.reset_dimensions()  # some programs record them wrongly
                sheets.append(list(islice(sheet.values, _SHEET_ROWS)))
    except Exception as error:  # openpyxl lets the errors of zipfile and its XML parser through
        raise unreadable(name, ".xlsx workbook", error) from None
    tables = []
    for rows in sheets or [[]]:
        while rows and not _filled(rows[-1]):
            rows.pop()
        above, header = _find_header(rows[:_HEAD_ROWS], wanted, file.columns)
        body = _columns_of(rows[above:], name)
        header = [*header, *[None] * (len(body) - len(header))]  # notes beside the table
        tables.append(_table(name, header, body, above, "."))
    return max(
        tables, key=lambda it: (has_names(it.names, wanted), it.rows > 0 and len(it.names) > 1)
    )


def find_delimiter(text: str) -> str | None:
    """The delimiter that cuts the most rows into the same number of cells, if any does."""

    def agreement(delimiter: str) -> int:
        rows = _head(text, delimiter, delimiter != "\t")
        widths = Counter(len(row) for row in rows if _filled(row))
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        return widths.total() - widths[1] if width > 1 else 0

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else None


def _head(text: str, delimiter: str, quoted: bool) -> list[list[str]]:
    return list(islice(_reader(text, delimiter, quoted, False), _HEAD_ROWS))


def _reader(text: str, delimiter: str, quoted: bool, strict: bool) -> Any:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )


def _rows(text: str, name: str, delimiter: str, quoted: bool) -> Iterator[list[str]]:
    if quoted:  # spaces after a closing quotation mark are padding
        text = re.sub(rf'" +(?=[\n{delimiter}]|\Z)', '"', text)
    reader, line = _reader(text, delimiter, quoted, True), 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(
            f"{name}, line {line}: a quotation mark opens a cell and does not close it"
        ) from None


def _parse_quickly(data: Any, delimiter: str, quoted: bool, above: int, width: int) -> list[Any]:
    arrow_csv = import_extra("pyarrow.csv", "tables")
    names = [str(place) for place in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, skip_rows_after_names=above, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return list(table.columns)


def _columns_of(rows: Sequence[Row], name: str) -> list[Any]:
    check_shape(name, len(rows), max(map(len, rows), default=0), sum(map(len, rows)))
    return [to_cells(column) for column in zip_longest(*rows)]


def _find_header(head: Sequence[Row], wanted: Sequence[str], names: Row | None) -> tuple[int, Row]:
    """How many rows lie above the data, and the header. A title fills few of the cells."""
    filled = [len(_filled(row)) for row in head]
    if names and head and has_names(_filled(head[0]), names):
        return 1, head[0]
    if names is not None:
        return 0, names or [""] * max(map(len, head), default=0)
    usual = float(np.median([count for count in filled if count] or [0]))
    full = [
        place
        for place, (row, count) in enumerate(zip(head, filled, strict=True))
        if count > usual / 2 or 0 < count == len(row) - 1 == len(_filled(row[1:]))  # an index
    ]
    # A misspelt name may well be in the data, so look past a whole row only across a gap.
    whole = next((place for place in full if filled[place] >= usual), 0)
    possible = [
        at for at in full if at <= whole or (not filled[at - 1] and all(filled[at : at + 3]))
    ]
    fitting = [place for place in possible if has_names(_filled(head[place]), wanted)]
    return next(((place + 1, head[place]) for place in fitting + full), (0, []))


def _filled(row: Row) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def _table(name: str, header: Row, body: list[Any], above: int, decimal: str) -> Table:
    """Name the columns, and drop empty rows and the headers of files that were joined."""
    rows = len(body[0]) if body else 0
    check_shape(name, rows, len(header), rows * len(body))
    body = body + [pa.chunked_array([pa.nulls(rows, pa.string())])] * (len(header) - len(body))
    columns: list[tuple[str, Any]] = []
    used, repeated = np.zeros(rows, bool), np.full(rows, len(_filled(header)) > 1)
    for place, column in enumerate(body):
        texts = pc.utf8_trim_whitespace(column if column.type == pa.string() else to_texts(column))
        filled = to_numpy(pc.not_equal(texts, "").fill_null(False))
        if place >= len(header) and filled.any():
            raise DataError(
                f"{name}, row {above + 1 + filled.argmax()}: more cells than the header's "
                f"{len(header)}; put quotation marks around a cell that holds the separator"
            )
        if place == 0:  # the end of a table that was copied from Markdown
            filled = filled & ~to_numpy(pc.equal(texts, "```").fill_null(False))
        title = "".join(_filled(header[place : place + 1]))
        if title:
            repeated &= to_numpy(pc.equal(texts, title).fill_null(False))
        if title or filled.any():
            used |= filled
            columns.append((title or str(place + 1), column))
    cells = named(columns)
    kept = used & ~repeated
    if not kept.all():
        cells = {title: column.filter(kept) for title, column in cells.items()}
    lines = (np.flatnonzero(kept) + above + 1).astype(np.uint32)
    return Table(cells, lines, {0: name}, decimal=decimal)
