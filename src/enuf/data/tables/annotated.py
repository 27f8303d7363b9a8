"""Corpora with a row for each word: CoNLL-U, word/TAG and plain columns."""

from typing import Any

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import DataError
from enuf.base.files import format_suffix
from enuf.data.formats import HEAD_BYTES, looks_conllu
from enuf.data.tables.arrow import Text, Texts, matches, pa, pc, to_numpy
from enuf.data.tables.file import TableFile
from enuf.data.tables.table import Table, has_names

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def read_conllu(file: TableFile) -> Table:
    """Words only: comments, multi-word ranges and empty nodes are left out."""
    lines, name = _lines(file.text), file.name
    blank = matches(lines, "^$")
    rows = np.flatnonzero(~blank & ~matches(lines, r"^(#|\d+[-.]\d+\t)"))
    fields = _fields(pc.split_pattern(lines.take(rows), "\t"), len(CONLLU), name, rows)
    cells = {
        title: field if title in ("form", "lemma") else pc.if_else(pc.equal(field, "_"), "", field)
        for title, field in zip(CONLLU, fields, strict=True)
    }
    new_document = matches(lines, r"^#\s*newdoc\b")
    blank[rows[matches(cells["id"], "^1$")]] = True
    return _table(name, cells, rows, blank, new_document)


def read_tagged(file: TableFile) -> Table:
    """A sentence on each line. A token's tag follows its last slash."""
    lines, name = _lines(file.text), file.name
    filled = np.flatnonzero(~matches(lines, "^$"))
    sentences = pc.ascii_split_whitespace(lines.take(filled))
    tokens, rows = sentences.flatten(), filled[to_numpy(pc.list_parent_indices(sentences))]
    pairs = pc.split_pattern(tokens, "/", max_splits=1, reverse=True)
    if (bare := to_numpy(pc.list_value_length(pairs)) < 2).any():
        token = tokens[bare.argmax()].as_py()
        raise DataError(f"{name}, line {rows[bare.argmax()] + 1}: {token[:40]!r} is not word/TAG")
    cells = dict(zip(("word", "tag"), _fields(pairs, 2, name, rows), strict=True))
    return _table(name, cells, rows, np.ones(len(lines), bool), np.zeros(len(lines), bool))


def read_columns(file: TableFile) -> Table:
    """Cells between white space. Blank lines, if any, separate sentences.

    The first line is a header only if it has the names that are asked for.
    """
    if format_suffix(file.path) == ".conll" and looks_conllu(file.text.head(HEAD_BYTES)):
        return read_conllu(file)
    lines, name, names = _lines(file.text), file.name, file.columns
    new_document = matches(lines, "^-DOCSTART-")
    blank = matches(lines, "^$") | new_document
    rows = np.flatnonzero(~blank & ~matches(lines, r"^# (id |\S+ = )"))
    split = pc.ascii_split_whitespace(lines.take(rows))
    if len(pc.unique(pc.list_value_length(split))) > 1:
        tabbed = matches(lines, "\t")[rows].all()  # then a cell may hold a space
        split = pc.split_pattern(lines.take(rows), "\t") if tabbed else split
    first, asked = split[0].as_py() if len(rows) else [], names or file.wanted
    if not all(map(str.isdigit, asked)) and has_names(first, asked):
        names, rows, split = first, rows[1:], split[1:]
    titles = names or [str(place + 1) for place in range(len(first))]
    cells = dict(zip(titles, _fields(split, len(titles), name, rows), strict=True))
    table = _table(name, cells, rows, blank, new_document)
    if table.sentences is not None and len(table.sentences) > 1:
        return table
    return Table(table.cells, table.lines, table.files, decimal=".")


def _lines(text: Text) -> Texts:
    lines = pc.split_pattern(text.array, "\n").flatten()
    return pc.ascii_trim_whitespace(lines)


def _fields(split: Any, width: int, name: str, rows: Integers) -> list[Texts]:
    widths = to_numpy(pc.list_value_length(split))
    if (wrong := widths != width).any():
        row = wrong.argmax()
        raise DataError(f"{name}, line {rows[row] + 1}: {widths[row]} columns instead of {width}")
    return [pc.list_element(split, place) for place in range(width)]


def _table(
    name: str, cells: dict[str, Texts], rows: Integers, new_sentence: Array, new_document: Array
) -> Table:
    """`rows` holds each row's line, and the last two say which lines start something new."""

    def firsts(starts: Array) -> Integers:
        return np.flatnonzero(np.diff(np.cumsum(starts)[rows], prepend=-1))

    columns = {title: pa.chunked_array([column]) for title, column in cells.items()}
    sentences, documents = firsts(new_sentence | new_document), firsts(new_document)
    return Table(columns, (rows + 1).astype(np.uint32), {0: name}, sentences, documents)
