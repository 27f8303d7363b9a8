"""A table's rows, as the search for leaks sees them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Array, Integers, offsets_of
from enuf.base.work import parallel_map
from enuf.data.documents import Documents, positions
from enuf.data.leaks.holdout import Holdout, Rows
from enuf.data.leaks.order import Series
from enuf.data.tables.arrow import Texts, pc
from enuf.data.tables.roles import Role, numbers_or_times, vectors_in
from enuf.data.tables.table import Table
from enuf.data.tables.words import Words, cells_as_text, in_pieces

_WORD_IDS = 1 << 20
_VECTOR_COLUMNS = 48


def table_holdout(
    table: Table,
    roles: Mapping[str, Role],
    label: Series,
    rows: Integers,
    group: str | None = None,
    time: str | None = None,
) -> Holdout:
    """How to hold out these rows, which have a label. `roles` has the columns but the label."""
    groups = None if group is None else group_numbers(table, group)[rows]
    when = None if time is None else numbers_or_times(table, time)[rows]
    holdout = Holdout.of(replace(table_rows(table, roles, label, rows), group=groups, time=when))
    return replace(holdout, documents=holdout.documents.of_rows(rows))


def table_rows(table: Table, roles: Mapping[str, Role], label: Series, rows: Integers) -> Rows:
    columns, texts, clocks = [], [], {}
    for name, role in roles.items():
        if role == "time":
            clocks[repr(name)] = numbers_or_times(table, name)[rows]
        elif role == "text":
            texts.append(_tokens(table, name, rows))
        elif role in ("number", "date"):
            columns.append(Series(numbers_or_times(table, name)[rows], False))
        elif role == "category":
            columns.append(Series(table.column(name).ids[rows], True))
        elif role == "vector" and (vectors := vectors_in(table, name)) is not None:
            columns += [Series(each[rows], False) for each in vectors.T[:_VECTOR_COLUMNS]]
    return Rows(label.take(rows), columns, texts, clocks=clocks)


def sequence_holdout(table: Table, known: Array, group: str | None) -> Holdout:
    """Sentences stay whole, within their documents or groups."""
    assert table.sentences is not None and table.documents is not None
    rows = np.arange(table.rows)
    opens = table.opens()
    document = np.searchsorted(table.documents, rows, "right")
    if group is not None:
        document = group_numbers(table, group)[table.sentences][np.cumsum(opens) - 1]
    documents = Documents.of_groups(document[known]).of_rows(rows[known])
    return Holdout(replace(documents, position=positions(opens)), is_whole=group is not None)


def group_numbers(table: Table, group: str) -> Integers:
    """A row whose cell is empty is a group of its own."""
    column = table.column(group)
    alone = len(column.values) + np.cumsum(column.ids < 0, dtype=np.int32)
    return np.where(column.ids < 0, alone, column.ids)


def _tokens(table: Table, name: str, rows: Integers) -> tuple[Integers, Integers]:
    """Words and numbers, so that case, spacing and punctuation do not hide a copy."""
    texts = cells_as_text(table, name).take(rows)

    def hashed(piece: Texts) -> tuple[Integers, Integers]:
        words = Words.of(pc.replace_substring_regex(piece, r"\pP+", " "))
        return (words.hashes() % _WORD_IDS).astype(np.uint32), np.diff(words.first)

    tokens, sizes = map(np.concatenate, zip(*parallel_map(hashed, in_pieces(texts)), strict=True))
    return tokens, offsets_of(sizes)
