"""Records with a list of tokens and lists of their tags, as Hugging Face's data sets have them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError
from enuf.data.tables.arrow import is_list, pc, to_numpy
from enuf.data.tables.table import Table, match_names

_WORDS = ("tokens", "words")
_TAGS = ("ner_tags", "tags", "labels", "label")


def as_tokens(table: Table, wanted: Sequence[str]) -> Table:
    """A row for each token, unless the table has no such lists or a whole row's cell is wanted."""
    lists = [name for name, cells in table.cells.items() if is_list(cells.type)]
    words = next((name for name in _WORDS if name in lists), None)
    asked = [found for name in wanted for found in match_names(name, table.names)]
    if words is None or not set(asked) <= set(lists):
        return table

    def lengths_of(name: str) -> Integers:
        return to_numpy(pc.list_value_length(table.cells[name]).fill_null(0))

    lengths = lengths_of(words)
    parallel = [name for name in lists if np.mean(lengths_of(name) == lengths) > 0.5]
    if not set(asked) <= set(parallel) or (len(parallel) < 2 and "word" not in wanted):
        return table
    for name in parallel:
        if (wrong := lengths_of(name) != lengths).any():
            place = table.place(int(wrong.argmax()))
            raise DataError(f"{place}: {name!r} and {words!r} differ in length")
    rows, firsts = np.repeat(np.arange(table.rows), lengths), offsets_of(lengths[lengths > 0])[:-1]
    cells = {"word" if it == words else it: pc.list_flatten(table.cells[it]) for it in parallel}
    for name in table.names:
        if table.is_flat(name) and name not in ("text", "sentence", "word"):
            cells[name] = table.cells[name].take(rows)
    tags = next(
        (name for name in (*_TAGS, parallel[-1]) if name in parallel and name != words), None
    )
    aliases = {words: "word"} | ({"tag": tags, "label": tags} if tags else {})
    return replace(
        table,
        cells=cells,
        lines=table.lines[rows],
        sentences=firsts,
        documents=firsts,
        aliases=aliases,
    )
