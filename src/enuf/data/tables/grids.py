"""A grid of cells as spreadsheets have it: a header, perhaps under a title, and empty rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from enuf.base.errors import DataError
from enuf.data.tables.arrow import pa, pc, to_numpy, to_texts
from enuf.data.tables.table import Table, has_names, named

Row = Sequence[Any]

HEAD_ROWS = 100
_TOTAL = re.compile(r"(?i)((grand )?totals?|totale|sum|summe|gesamt|合计|合計):?")


def find_header(head: Sequence[Row], wanted: Sequence[str], names: Row | None) -> tuple[int, Row]:
    """How many rows lie above the data, and the header. A title fills few of the cells."""
    counts = [len(filled(row)) for row in head]
    if names and head and has_names(filled(head[0]), names):
        return 1, head[0]
    if names is not None:
        return 0, names or [""] * max(map(len, head), default=0)
    usual = float(np.median([count for count in counts if count] or [0]))
    full = [
        place
        for place, (row, count) in enumerate(zip(head, counts, strict=True))
        if count > usual / 2 or 0 < count == len(row) - 1 == len(filled(row[1:]))  # an index
    ]
    # A misspelt name may well be in the data, so look past a whole row only across a gap.
    whole = next((place for place in full if counts[place] >= usual), 0)
    possible = [
        at for at in full if at <= whole or (not counts[at - 1] and all(counts[at : at + 3]))
    ]
    fitting = [place for place in possible if has_names(filled(head[place]), wanted)]
    return next(((place + 1, head[place]) for place in fitting + full), (0, []))


def filled(row: Row) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def table_of(
    name: str, header: Row, body: list[Any], above: int, decimal: str | None, empty_rows: bool
) -> Table:
    """Name the columns, and drop the headers of joined files and, unless wanted, empty rows."""
    rows = len(body[0]) if body else 0
    body = body or [pa.chunked_array([], pa.string())] * len(header)
    columns: list[tuple[str, Any]] = []
    used, repeated = np.zeros(rows, bool), np.full(rows, len(filled(header)) > 1)
    for place, column in enumerate(body):
        texts = pc.utf8_trim_whitespace(column if column.type == pa.string() else to_texts(column))
        written = to_numpy(pc.not_equal(texts, "").fill_null(False))
        title = "".join(filled(header[place : place + 1]))
        if title:
            repeated &= to_numpy(pc.equal(texts, title).fill_null(False))
        if title or written.any():
            used |= written
            columns.append((title or str(place + 1), column))
    cells = named(columns)
    kept = (used | empty_rows) & ~repeated
    if used.any():  # the end of a table that was copied from Markdown
        last = int(np.flatnonzero(used)[-1])
        kept[last] &= filled([column[last].as_py() for column in body]) != ["```"]
    if not kept.all():
        cells = {title: column.filter(kept) for title, column in cells.items()}
    lines = (np.flatnonzero(kept) + above + 1).astype(np.uint32)
    table = Table(cells, lines, {0: name}, decimal=decimal)
    if empty_rows or not _ends_in_total(table):
        return table
    return replace(table, cells={title: it[:-1] for title, it in cells.items()}, lines=lines[:-1])


def _ends_in_total(table: Table) -> bool:
    """Whether the last row says that it is a total, and a number in it is the sum of its column."""
    last = filled([cells[-1].as_py() for cells in table.cells.values()]) if table.rows > 2 else []
    if not last or not _TOTAL.fullmatch(last[0]):
        return False
    for name in table.names:
        with suppress(DataError):
            numbers = table.numbers(name)
            if numbers[-1] and np.isclose(numbers[-1], np.nansum(numbers[:-1]), rtol=1e-3):
                return True
    return False
