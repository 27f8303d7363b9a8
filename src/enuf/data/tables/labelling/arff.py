"""ARFF, as Weka and OpenML write it."""

import re
from typing import Any

import numpy as np

from enuf.base.errors import DataError
from enuf.data.tables.arrow import matches, pa, pc, to_numpy
from enuf.data.tables.file import TableFile
from enuf.data.tables.table import Table, check_shape, match_names, named

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_CELL = re.compile(rf"(?:^|,)\s*+({_QUOTED}(?=\s*(?:,|$))|[^,]*)")
_SPARSE_CELL = re.compile(rf"[{{,]\s*(\d{{1,9}})\s+({_QUOTED}|[^,}}]*)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(file: TableFile) -> Table:
    """`label` is another name for the attribute called class, or else for the last."""
    lines = pc.ascii_trim_whitespace(pc.split_pattern(file.text.array, "\n").flatten())
    start = int(np.argmax(matches(lines, r"(?i)^@data\b")))
    attributes = [it for it in map(_ATTRIBUTE.match, lines[:start].to_pylist()) if it]
    if not attributes:
        raise DataError(f"{file.name}: not ARFF, which has @attribute lines and then @data")
    rows = start + 1 + np.flatnonzero(matches(lines[start + 1 :], "^[^%]"))
    check_shape(file.name, len(rows), len(attributes), len(file.text.data))
    lines, zeros = lines.take(rows), [_zero(attribute[2]) for attribute in attributes]
    if matches(lines, "['\"{]").any():
        split = pa.array([_cells(line, zeros) for line in lines.to_pylist()], pa.list_(pa.string()))
    else:
        split = pc.split_pattern(lines, ",")
    widths = to_numpy(pc.list_value_length(split))
    if (wrong := widths != len(zeros)).any():
        raise DataError(
            f"{file.name}, line {rows[wrong.argmax()] + 1}: "
            f"not one value for each of the {len(zeros)} attributes"
        )
    columns = (_column(pc.list_element(split, place)) for place in range(len(zeros)))
    cells = named(zip((_bare(attribute[1]) for attribute in attributes), columns, strict=True))
    label = (match_names("class", list(cells)) or list(cells))[-1]
    numbers = (rows + 1).astype(np.uint32)
    return Table(cells, numbers, {0: file.name}, decimal=".", aliases={"label": label})


def _zero(kind: str) -> str:
    """What a sparse row means by leaving the attribute out: 0, or the first of its values."""
    return _bare(_CELL.findall(kind.strip("{} \t"))[0]) if kind.startswith("{") else "0"


def _cells(line: str, zeros: list[str]) -> list[str]:
    if not line.startswith("{"):
        return list(map(_bare, _CELL.findall(line)))
    given = {int(place): _bare(cell) for place, cell in _SPARSE_CELL.findall(line)}
    fits = max(given, default=0) < len(zeros)
    return [given.get(place, zero) for place, zero in enumerate(zeros)] if fits else []


def _bare(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _column(cells: Any) -> Any:
    cells = pc.ascii_trim_whitespace(cells)
    return pa.chunked_array([pc.if_else(pc.equal(cells, "?"), None, cells)])
