"""Columns of scores to lines of TSV or JSON, with no loop in Python over the rows."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import orjson

from enuf.base.arrays import Array, Bytes, Integers, offsets_of
from enuf.base.kernel import kernel
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import Vocabulary
from enuf.models.ngram.scoring import Columns

_TSV_QUOTED = re.compile(rb'["\t\n\r]')
# A spreadsheet would run a cell that starts like a formula. Bare punctuation is harmless.
_FORMULA = re.compile(rb"[=+\-@].*[\w(]", re.DOTALL)


def tsv_header(columns: Columns) -> bytes:
    return "\t".join(columns).encode() + b"\n"


def tsv_rows(columns: Columns) -> Bytes:
    cells = [_cells(column, _tsv_text, _tsv_numbers) for column in columns.values()]
    return _join(cells, [b"", *[b"\t"] * (len(cells) - 1)], b"\n")


def json_rows(columns: Columns) -> Bytes:
    cells = [_cells(column, _json_text, _json_numbers) for column in columns.values()]
    keys = [b'%s"%s":' % (b"," if i else b"{", name.encode()) for i, name in enumerate(columns)]
    return _join(cells, keys, b"}\n")


def json_records(records: Sequence[str], columns: Columns) -> Bytes:
    """JSON objects, none of them empty, as they were written but with these columns added."""
    opened = Spans.of(record.strip()[:-1].encode() for record in records)
    cells = [_cells(column, _json_text, _json_numbers) for column in columns.values()]
    keys = [b",%s:" % orjson.dumps(name) for name in columns]
    return _join([opened, *cells], [b"", *keys], b"}\n")


def _cells(
    column: Array | Spans, text: Callable[[str], bytes], numbers: Callable[[Array], bytes]
) -> Spans:
    if not isinstance(column, Spans):
        return Spans.ended_by(b",", numbers(column)[1:-1] + b"," * bool(len(column)))
    distinct = Vocabulary()
    ids = distinct.add(column)
    return Spans.of(map(text, distinct)).take(ids)


def _json_text(text: str) -> bytes:
    return orjson.dumps(text)


def _tsv_text(text: str) -> bytes:
    cell = text.encode()
    if _FORMULA.match(cell):
        cell = b"'" + cell
    return b'"' + cell.replace(b'"', b'""') + b'"' if _TSV_QUOTED.search(cell) else cell


def _json_numbers(numbers: Array) -> bytes:
    return orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)


def _tsv_numbers(numbers: Array) -> bytes:
    """As in JSON, but with nan and inf spelt out."""
    parts = _json_numbers(numbers).split(b"null")
    odd = [str(number).encode() for number in numbers[~np.isfinite(numbers)].tolist()]
    return b"".join(map(bytes.__add__, parts, [*odd, b""]))


def _join(cells: Sequence[Spans], before: Sequence[bytes], ending: bytes) -> Bytes:
    """Each row: for each column its `before` and its cell, then the ending."""
    rows = len(cells[0].begin)
    fixed = Spans.of([*before, ending])
    pieces = [fixed.take(np.full(rows, i)) for i in range(len(cells) + 1)]
    pieces = [*(piece for pair in zip(pieces, cells, strict=False) for piece in pair), pieces[-1]]
    at = offsets_of(np.asarray(sum(piece.end - piece.begin for piece in pieces)))
    out = np.empty(at[-1], np.uint8)
    for piece in pieces:
        _append(*piece, at, out)
    return out


@kernel
def _append(text: Bytes, begin: Integers, end: Integers, at: Integers, out: Bytes) -> None:
    """Copy each row's cell to out[at[row]:], and move `at` past it."""
    for row in range(len(begin)):
        cell, target = text[begin[row] : end[row]], out[at[row] :]
        for i in range(len(cell)):
            target[i] = cell[i]
        at[row] += len(cell)
