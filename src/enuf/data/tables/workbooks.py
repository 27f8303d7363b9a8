"""Excel workbooks, as Excel shows them."""

import io
import re
import warnings
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import openpyxl

from enuf.data.tables.arrow import pa, to_cells
from enuf.data.tables.file import TableFile
from enuf.data.tables.gaps import EXCEL_ERRORS
from enuf.data.tables.grids import HEAD_ROWS, Row, filled, find_header, table_of
from enuf.data.tables.joining import join_tables
from enuf.data.tables.table import Table, check_shape, has_names, listed, unreadable

_SHEET_ROWS = 1 << 20  # all that Excel has; openpyxl makes up the rows before any that a file names
_CONTROL = re.compile("_x(00[01][0-9A-F])_")


def read_workbook(file: TableFile) -> Table:
    """The longest sheet that has the wanted columns, and all that continue it."""
    sheets = _sheets(file) or {"": []}
    tables = {
        title: _table(f"{file.name}, sheet {title!r}" if len(sheets) > 1 else file.name, rows, file)
        for title, rows in sheets.items()
    }
    main = max(
        tables.values(),
        key=lambda it: (has_names(it.names, file.wanted), len(it.names) > 1, it.rows),
    )

    def continues(table: Table) -> bool:
        shared = sum(has_names(table.names, [name]) for name in main.names)
        return table is main or (2 * shared > len(main.names) and table.rows > 0)

    table = join_tables(list(filter(continues, tables.values())))
    if others := [title for title, it in tables.items() if it.rows and not continues(it)]:
        notice = f"sheets with other columns than {main.name} were left out: {listed(others)}"
        return replace(table, notices=(notice,))
    return table


def _sheets(file: TableFile) -> dict[str, list[Row]]:
    data, sheets = file.binary(), {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs record them wrongly
                    sheets[sheet.title] = list(islice(sheet.values, _SHEET_ROWS))
    except Exception as error:  # openpyxl lets the errors of zipfile and its XML parser through
        raise unreadable(file.name, ".xlsx workbook", error) from None
    return sheets


def _table(name: str, rows: list[Row], file: TableFile) -> Table:
    while rows and not filled(rows[-1]):
        rows.pop()
    above, header = find_header(rows[:HEAD_ROWS], file.wanted, file.columns)
    rows, width = rows[above:], max(map(len, rows[above:]), default=0)
    check_shape(name, len(rows), max(width, len(header)), sum(map(len, rows)))
    body = [to_cells(list(map(_shown, column))) for column in zip_longest(*rows)]
    body += [pa.chunked_array([pa.nulls(len(rows), pa.string())])] * (len(header) - width)
    header = [*map(_shown, header), *[None] * (width - len(header))]  # notes beside the table
    return table_of(name, header, body, above, ".", file.empty_rows)


def _shown(cell: Any) -> Any:
    """An error is no value. Excel writes a control character as its code, which openpyxl leaves."""
    if not isinstance(cell, str):
        return cell
    if cell in EXCEL_ERRORS:
        return None
    text = _CONTROL.sub(lambda code: chr(int(code[1], 16)), cell)
    return text.replace("\r\n", "\n").replace("\r", "\n")
