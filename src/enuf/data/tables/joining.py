"""The rows of several files or sheets as one table."""

from typing import Any

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError
from enuf.data.tables.arrow import is_list, pa, to_lists, to_spelling
from enuf.data.tables.table import Table, match_names


def join_tables(tables: list[Table]) -> Table:
    """The rows of each table in turn. A column that only some add is empty in the others."""
    if len(tables) == 1:
        return tables[0]
    widest = max(tables, key=lambda table: len(table.names))
    parts = [_by_title(table, widest) for table in tables]
    cells = {title: _joined([it[title] for it in parts], title, widest) for title in widest.names}
    firsts = offsets_of(np.array([table.rows for table in tables]))[:-1]
    pairs = list(zip(firsts.tolist(), tables, strict=True))

    def starts(parts: list[Integers | None]) -> Integers | None:
        if all(part is None for part in parts):
            return None
        pairs = zip(firsts, parts, strict=True)
        return np.concatenate([[first] if part is None else first + part for first, part in pairs])

    return Table(
        cells,
        np.concatenate([table.lines for table in tables]),
        {first + row: name for first, table in pairs for row, name in table.files.items()},
        starts([table.sentences for table in tables]),
        starts([table.documents for table in tables]),
        tuple(dict.fromkeys(notice for table in tables for notice in table.notices)),
        widest.decimal if len({table.decimal for table in tables}) == 1 else None,
        widest.aliases,
    )


def _by_title(table: Table, widest: Table) -> dict[str, Any]:
    """The table's columns under the names that the widest table has for them."""
    found = {title: match_names(title, table.names)[:1] for title in widest.names}
    matched = {name for names in found.values() for name in names}
    if strange := [name for name in table.names if name not in matched]:
        lacking = next((title for title, names in found.items() if not names), widest.names[0])
        raise DataError(
            f"{table.name} has a column {strange[0]!r}, where {widest.name} has {lacking!r}; "
            "give them the same columns, or read them apart"
        )
    empty = pa.chunked_array([pa.nulls(table.rows)])
    return {title: table.cells[names[0]] if names else empty for title, names in found.items()}


def _joined(parts: list[Any], title: str, widest: Table) -> Any:
    try:
        kinds = {part.type for part in parts} - {pa.null()}
        if len(kinds) > 1 and any(map(is_list, kinds)):
            parts = [it if is_list(it.type) else to_lists(it) for it in parts]
            schemas = [pa.schema({title: part.type}) for part in parts]
            kinds = set(pa.unify_schemas(schemas, promote_options="permissive").types)
        elif len(kinds) > 1:
            parts, kinds = list(map(to_spelling, parts)), {pa.large_string()}
        kind = next(iter(kinds), pa.null())
        return pa.chunked_array([chunk for it in parts for chunk in it.cast(kind).chunks], kind)
    except pa.ArrowException:
        raise DataError(
            f"{widest.name}: column {title!r} holds another kind of value in another file"
        ) from None
