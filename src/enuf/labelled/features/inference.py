"""From the roles of a table's columns to its features."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from enuf.base.errors import DataError
from enuf.base.work import report
from enuf.data.tables.arrow import pa, pc
from enuf.data.tables.roles import Role, numbers_or_times, vectors_in
from enuf.data.tables.table import Table, listed
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import (
    Category,
    DayOfWeek,
    Field,
    Number,
    Text,
    TimeOfDay,
    Token,
    Vector,
)

_WHY_NOT = {
    "id": "an id",
    "time": "new rows will have later dates, so only the weekday and the hour count",
    "records": "holds records",
    "constant": "never varies",
}


def infer_features(
    table: Table, roles: Mapping[str, Role], insist: bool = False, lenient: bool = False
) -> tuple[Features, list[str]]:
    """The features of these columns, and notices.

    With `insist`, ids and times are used as they are. If `lenient`, they are the last resort.
    """
    report("making the features")
    fields: list[Field] = []
    matrices: dict[str, Any] = {}
    left_out: dict[str, list[str]] = {}
    for name, role in roles.items():
        if insist and role in ("id", "time", "constant") and table.is_flat(name):
            is_number = role == "time" or table.as_numbers(name) is not None
            role = "category" if role == "constant" else "date" if is_number else "text"
        if table.sentences is not None:
            field, matrices[name] = Token.of(name, table)
            fields.append(field)
        elif role == "text":
            text, matrices[name] = Text.of(name, table)
            fields.append(text)
        else:
            fields += _fields(table, name, role)
            if role in _WHY_NOT:
                left_out.setdefault(_WHY_NOT[role], []).append(name)
    reasons = "; ".join(f"{listed(columns)} ({why})" for why, columns in left_out.items())
    if not fields and lenient and not insist:
        return infer_features(table, roles, insist=True)
    if not fields:
        cause = (
            f"no column can be learnt from: {reasons}"
            if roles
            else "there is no column beside the label"
        )
        raise DataError(f"{table.name}: {cause}")
    return Features(table, fields, matrices), [f"Columns left out: {reasons}."] if reasons else []


def _fields(table: Table, name: str, role: Role) -> Iterator[Field]:
    if role == "category":
        yield Category.of(name, table)
    elif role in ("number", "date"):
        is_plain = role == "date" or not _has_commas(table.cells[name])
        yield Number.of(
            name, numbers_or_times(table, name), "." if is_plain else table.decimal_mark(name)
        )
    elif role == "vector" and (vectors := vectors_in(table, name)) is not None:
        yield Vector.of(name, vectors)
    elif role == "time":
        for kind in (TimeOfDay, DayOfWeek):
            phase = kind.phase(numbers_or_times(table, name))
            if np.nanmin(phase) < np.nanmax(phase):
                yield kind.of(name, phase)


def _has_commas(cells: Any) -> bool:
    return (
        cells.type in (pa.string(), pa.large_string())
        and pc.any(pc.match_substring(cells, ",")).as_py()
    )
