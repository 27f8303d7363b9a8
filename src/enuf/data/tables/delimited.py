"""Text whose cells lie between commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from pyarrow import csv as arrow_csv

from enuf.base.errors import DataError
from enuf.data.tables.arrow import Text, matches, pa, pc, to_numpy
from enuf.data.tables.file import TableFile
from enuf.data.tables.grids import HEAD_ROWS, filled, find_header, table_of
from enuf.data.tables.table import Table, check_shape, unreadable

MOST_COLUMNS = 1 << 14  # as in Excel. Each costs PyArrow several kilobytes, however few the rows.
_DELIMITERS = "\t;,|"
_HEAD_BYTES = 1 << 20
_LONGEST_ROW = 1 << 26


def read_delimited(file: TableFile) -> Table:
    text, name = file.text, file.name
    delimiter = find_delimiter(text.head(_HEAD_BYTES)) or ","
    quoted = b'"' in text.data and not _quotes_are_words(text, delimiter)
    if quoted and not _is_regular(text, delimiter):
        text = _unpadded(text, delimiter, name)
    head, ends = _head(text.head(_HEAD_BYTES), delimiter, quoted)
    above, header = find_header(head, file.wanted, file.columns)
    if len(header) > MOST_COLUMNS:
        raise DataError(f"{name}: {len(header):,} columns, where the limit is {MOST_COLUMNS:,}")
    check_shape(name, text.data.count(b"\n"), len(header), len(text.data))
    # In one column, an empty cell is a row like any other. A spreadsheet writes it as a blank line.
    alone = len(header) == 1
    rows = pa.py_buffer(text.data)[[0, *ends][above] :]
    rows = rows[: max(0, len(rows) - text.data.endswith(b"\n\n"))]
    blanks = alone == file.empty_rows
    body = _Parser(name, delimiter, quoted, len(header), above, blanks).columns(rows)
    decimal = _decimal_mark(head[above:], delimiter)
    return table_of(name, header, body, above, decimal, alone or file.empty_rows)


def find_delimiter(text: str) -> str | None:
    """The delimiter that cuts the most rows into the same number of cells, if any does."""

    def agreement(delimiter: str) -> int:
        rows, _ = _head(text, delimiter, delimiter != "\t")
        widths = Counter(len(row) for row in rows if filled(row))
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        return widths.total() - widths[1] if width > 1 else 0

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else None


def _head(text: str, delimiter: str, quoted: bool) -> tuple[list[list[str]], list[int]]:
    """The first rows, roughly, to find the header among; and the byte at which each ends."""
    csv.field_size_limit(_LONGEST_ROW)
    stream, rows, ends = io.StringIO(text), [], []
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(stream, delimiter=delimiter, quoting=quoting, skipinitialspace=True)
    for row in islice(reader, HEAD_ROWS):
        rows.append(row)
        ends.append(len(text[: stream.tell()].encode()))
    return rows, ends


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str | None:
    """The mark that the first rows show. Where commas are decimal, cells lie between semicolons."""
    cells = "\n".join(cell for row in rows for cell in row)
    marks: set[str] = set(
        re.findall(r"(?m)^-?(?:\d+|\d{1,3}(?:[.,]\d{3})+)([.,])(?:\d\d?|\d{4,}) ?[%€$£]?$", cells)
    )
    if len(marks) == 1:
        return marks.pop()
    if delimiter != ";":
        return "."
    return "," if re.search(r"(?m)^-?\d+,\d+$", cells) else None


def _is_regular(text: Text, delimiter: str) -> bool:
    """Whether each quotation mark that opens a cell has one that closes it, with no padding."""
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" \n{delimiter}][^\n{delimiter}]*)?)'
    return bool(matches(text.array, rf"\A{cell}(?:[\n{delimiter}]{cell})*\z")[0])


def _quotes_are_words(text: Text, delimiter: str) -> bool:
    """Spreadsheets put quotation marks around cells, but corpora have them as part of the text.

    Then a mark is left open on a line that is a whole row as it stands.
    """
    tabs = delimiter == "\t"
    if tabs and (matches(text.array, r'(?m)(^|\t)"(\t|$)')[0] or not _is_regular(text, delimiter)):
        return True
    lines = pc.split_pattern(text.array, "\n").flatten()
    lines = lines.filter(pc.not_equal(lines, ""))
    unclosed = np.flatnonzero(to_numpy(pc.count_substring(lines, '"')) % 2)
    if len(unclosed) < 2:
        return False
    cuts = to_numpy(pc.count_substring(lines, delimiter))
    if tabs:
        return bool((cuts[unclosed] >= max(np.median(cuts), cuts[np.argmax(cuts > 0)])).all())
    # Two lines of a quoted cell may have as many commas as a row by chance, but more hardly do.
    spans = np.diff(unclosed)[::2]
    alike = cuts.min() == cuts.max() > 0 and spans.max() > 1
    return bool(alike and not matches(lines, f'(^|[{delimiter}])"[^"]*[{delimiter}][^"]*"').any())


def _unpadded(text: Text, delimiter: str, name: str) -> Text:
    """Without the spaces outside the quotation marks of a cell."""
    edge = rf"(?<![^\n{delimiter}])"
    cells = re.compile(rf'{edge} *+(?:("(?:[^"]++|"")*+") *(?![^\n{delimiter}])|")'.encode())

    def bare(cell: re.Match[bytes]) -> bytes:
        if cell[1] is None:
            line = text.data.count(b"\n", 0, cell.start()) + 1
            raise DataError(
                f"{name}, line {line}: a quotation mark opens a cell and does not close it"
            )
        return cell[1]

    return Text(bytearray(cells.sub(bare, text.data)))


@dataclass(frozen=True)
class _Parser:
    """PyArrow's, which reads every cell. Rows of another width are evened out and read again."""

    name: str
    delimiter: str
    quoted: bool
    width: int
    above: int
    blank_lines: bool
    """Whether they are rows."""

    def columns(self, data: Any) -> list[Any]:
        if not self.width or not len(data):
            return []
        uneven: list[Any] = []
        table = self._parse(data, uneven)
        if uneven:
            evened = self._parse("".join(map(self._evened, uneven)).encode(), [])
            places = np.array([row.number - 1 for row in uneven]) - np.arange(len(uneven))
            order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(uneven)))
            table = pa.concat_tables([table, evened]).take(order)
        return list(table.columns)

    def _parse(self, data: Any, uneven: list[Any]) -> Any:
        def put_aside(row: Any) -> str:
            uneven.append(row)
            return "skip"

        names = [str(place) for place in range(self.width)]
        block = min(len(data) + 1, _LONGEST_ROW)
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter,
                    quote_char='"' if self.quoted else False,
                    newlines_in_values=self.quoted,
                    ignore_empty_lines=not self.blank_lines,
                    invalid_row_handler=put_aside,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid as error:
            raise unreadable(self.name, "table", error) from None

    def _evened(self, row: Any) -> str:
        text, extra = row.text, row.actual_columns - self.width
        if extra < 0:
            return f"{text}{self.delimiter * -extra}\n"
        kept, *cells = text.rsplit(self.delimiter, extra)
        if any(cell.strip() not in ("", '""') for cell in cells):
            raise DataError(
                f"{self.name}, row {self.above + row.number}: more cells than the header's "
                f"{self.width}; put quotation marks around a cell that holds the separator"
            )
        return f"{kept or ' '}\n"
