"""Runs as they are saved, printed or held in Python, as a table with a row for each run."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from enuf.base.errors import DataError
from enuf.base.files import STANDARD_STREAM, display_name, format_suffix
from enuf.base.urls import url_of
from enuf.data.decoding import read_text
from enuf.data.tables.arrow import to_cells
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table, named
from enuf.forecasting.runs.cells import looks_like_size

Record = dict[str, Any]

_DEEPEST = 6
_PRINTED = ("", ".txt", ".text", ".md", ".log", ".out", ".dat", ".vgc")
_RULE = re.compile(r"[-=─━+:|│┃\s┏┓┗┛┡┩┳╇┌┐└┘├┤┬┴┼`]*")
_BAR = re.compile(r"[|│┃]")


def read_layout(source: Any, wanted: Sequence[str], format: str | None, encoding: str) -> Table:
    """`wanted` names the columns that the user chose. They help to find a header."""
    table = None
    if hasattr(source, "iloc"):  # pandas keeps sizes in its index after a groupby or a pivot
        if source.ndim == 1:
            source = source.rename(source.name or "score").to_frame()
        if any(source.index.names) or len(source.columns) == 1:
            source = source.reset_index(names=[name or "size" for name in source.index.names])
    if isinstance(source, str | os.PathLike):
        if format in (None, "jsonl") and (url_of(source) or Path(source).is_file()):
            table = _of_document(source, encoding, is_json=format is not None)
    elif _is_nested(source):
        table = read_table(list(_records(source)))
    if table is None:
        table = read_table(source, format=format, encoding=encoding, wanted=wanted)
    if not all(map(looks_like_size, table.names)):
        return _with_sizes_down(table)
    if str(source) == STANDARD_STREAM or len(table.names) != 2:  # the first run is not a header
        raise DataError(f"{table.name}: start the curve with a header, such as size,score")
    return read_table(source, format=format, encoding=encoding, columns=["size", "score"])


def _of_document(path: Any, encoding: str, *, is_json: bool) -> Table | None:
    """The runs of a file that is not a plain table, or None if it may be one."""
    suffix, name = format_suffix(path), display_name(path)
    if suffix != ".json" and suffix not in _PRINTED and not is_json:
        return None
    try:
        text = "".join(read_text(path, encoding))
    except DataError:  # it may be a workbook; otherwise the table's reader says the same
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return _of_printout(text, name) if suffix in _PRINTED else None
    records = list(_records(document))
    return replace(read_table(records), files={0: name}) if records else None


def _of_printout(text: str, name: str) -> Table | None:
    """The longest table among a program's output, in Markdown or lined up with spaces."""
    tables: list[list[tuple[int, list[str]]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if _RULE.fullmatch(line):
            continue
        if _BAR.search(line):
            cells = [cell.strip(" *`") for cell in _BAR.split(line.strip().strip("|│┃"))]
        else:
            line = re.sub(r" [▲▼↑↓]", "", re.sub(r" *(±|\+/-) *", "±", line)).strip()
            cells = line.split()
            if not any(map(looks_like_size, cells)) and "  " in line:  # titles may hold spaces
                cells = re.split(r"\s{2,}", line)
        if not tables or len(cells) != len(tables[-1][0][1]) or not _is_run(cells):
            tables.append([])
        tables[-1].append((number, cells))
    (_, header), *rows = max(tables, key=len, default=[(0, [])])
    if len(header) < 2 or not rows or re.search(r"[\t;]|\S,\S.*\n.*\S,\S", text[:200]):
        return None
    # A row that does not fit would cut the table short, and its later runs would be lost.
    for table in tables:
        number, cells = table[0]
        if number == rows[-1][0] + 1 and looks_like_size(cells[0]):
            raise DataError(f"{name}, line {number}: {len(cells)} columns, not {len(header)}")
    columns = map(to_cells, zip(*(cells for _, cells in rows), strict=True))
    lines = np.array([number for number, _ in rows])
    return Table(named(zip(header, columns, strict=True)), lines, {0: name}, decimal=".")


def _is_run(cells: list[str]) -> bool:
    return any(cell[:1].isdigit() or looks_like_size(cell) for cell in cells)


def _is_list(node: Any) -> bool:
    return isinstance(node, list | tuple | range) or (
        isinstance(node, np.ndarray) and node.ndim > 0
    )


def _is_nested(source: Any) -> bool:
    """Whether it is not already a frame, columns, records or paths."""
    if isinstance(source, Mapping):
        held = list(source.values())
        columns = all(isinstance(it, Iterable) and not isinstance(it, str | Mapping) for it in held)
        by_model = len(source) > 1 and all(map(_holds_runs, held))
        folds = any(isinstance(it, np.ndarray) and it.ndim > 1 for it in held)
        return by_model or folds or not columns or all(looks_like_size(str(key)) for key in source)
    return _is_list(source) and len(source) > 0 and _is_list(source[0])


def _records(node: Any, depth: int = 1) -> Iterator[Record]:
    """The runs within nested lists and mappings. A key is a size, or names what it holds."""
    if _is_list(node):
        yield from _of_list(node)
        return
    if not isinstance(node, Mapping) or depth > _DEEPEST:
        return
    if all(looks_like_size(str(key)) for key in node):
        for size, held in node.items():
            inner = [{"score": held}] if _is_score(held) else _records(held, depth + 1)
            yield from ({"size": size} | _plain(record) for record in inner)
        return
    lists = {key: it for key, it in node.items() if _is_list(it) and len(it)}
    inner_runs = {key: it for key, it in node.items() if _holds_runs(it, depth + 1)}
    if len(inner_runs) > 1 or (inner_runs and len(node) == 1):
        column = "name" if depth == 1 else f"name {depth}"
        for key, held in inner_runs.items():
            yield from ({column: str(key)} | it for it in _records(held, depth + 1))
    elif inner_runs:
        yield from _records(next(iter(inner_runs.values())), depth + 1)
    elif len(lists) > 1 and len({len(it) for it in lists.values()}) == 1:
        for cells in zip(*lists.values(), strict=True):
            yield _plain(dict(zip(lists, cells, strict=True)))
    elif len(node) > 1 and all(isinstance(it, Mapping) for it in node.values()):
        yield from ({"name": str(key)} | _plain(it) for key, it in node.items())
    else:
        yield _plain(node)


def _is_score(node: Any) -> bool:
    """One score, or those of several folds."""
    return not isinstance(node[0] if _is_list(node) and len(node) else node, Mapping)


def _holds_runs(node: Any, depth: int = 1) -> bool:
    """Whether it is several runs, and not one run or some settings."""
    if _is_list(node):
        return len(node) > 1 and isinstance(node[0], Mapping)
    return isinstance(node, Mapping) and len(list(_records(node, depth))) > 1


def _of_list(rows: Any) -> Iterator[Record]:
    if all(isinstance(row, Mapping) for row in rows):
        yield from map(_plain, rows)
    elif all(_is_list(row) and len(row) == 2 and not _is_list(row[0]) for row in rows):
        yield from (_plain({"size": size, "score": score}) for size, score in rows)
    elif len(rows) < 2 or not all(_is_list(row) and len(row) for row in rows):
        return
    elif len({len(row) for row in rows}) > 1:
        raise DataError("the curve's sizes and scores differ in length")
    elif len(rows) == 2:
        yield from _records({"size": rows[0], "score": rows[1]})
    elif all(_is_list(each[0]) for each in rows[1:]):  # what scikit-learn's learning_curve gives
        yield from _records({"size": rows[0], "train score": rows[1], "score": rows[2]})
    else:
        titles = [str(cell) for cell in rows[0]]
        if any(map(looks_like_size, titles)):
            raise DataError("rows of more than a size and a score need a header")
        yield from (_plain(dict(zip(titles, row, strict=True))) for row in rows[1:])


def _plain(record: Mapping[Any, Any]) -> Record:
    return {str(key): getattr(it, "tolist", lambda it=it: it)() for key, it in record.items()}


def _with_sizes_down(table: Table) -> Table:
    """A table whose header holds the sizes, as in a paper, gets a row for each of its cells."""
    sizes = [name for name in table.names if looks_like_size(name)]
    if len(sizes) > 1 and sizes[0] == table.names[0] == "1":  # the reader's name for no title
        sizes = sizes[1:]
    numbered = all(a.isdigit() and b == str(int(a) + 1) for a, b in pairwise(sizes))
    if len(sizes) < 3 or numbered:
        return table
    rows = np.repeat(np.arange(table.rows), len(sizes))
    cells = {name: it.take(rows) for name, it in table.cells.items() if name not in sizes}
    cells = {"name" if name.isdigit() or "size" in name else name: it for name, it in cells.items()}
    scores = np.array([table.texts(size) for size in sizes]).T.ravel().tolist()
    cells |= {"size": to_cells(sizes * table.rows), "score": to_cells(scores)}
    return Table(cells, table.lines[rows], {0: table.name}, decimal=table.decimal)
