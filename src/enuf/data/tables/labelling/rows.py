"""The table that a labelling tool's records come to, where each has labels as a whole."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from enuf.data.tables.arrow import to_cells, unlisted
from enuf.data.tables.records import from_records
from enuf.data.tables.table import Table

Record = Mapping[str, Any]


def labelled_rows(
    name: str, records: Sequence[Record], labels: Sequence[Any], aliases: Iterable[str] = ()
) -> Table:
    """The records' own fields and `label`, which holds lists only if some row has several."""
    table = from_records([{**record, "label": None} for record in records], name)
    table = table.with_column("label", unlisted(to_cells(labels)))
    return replace(table, aliases=dict.fromkeys(aliases, "label"))


def without(record: Record, fields: Iterable[str]) -> dict[str, Any]:
    return {field: value for field, value in record.items() if field not in fields}
