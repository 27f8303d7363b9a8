"""What users should know about the labels and rows of a table."""

import numpy as np

from enuf.data.tables.arrow import pc, ranks, to_numpy
from enuf.data.tables.table import Table, listed

_MANY_LABELS = 100
_MANY_COPIES = 0.2
_MOST_ROWS = 200_000  # to search for copies


def label_notices(table: Table, label: str) -> list[str]:
    notices, column = list(table.notices), table.labels(label)
    if skipped := np.count_nonzero(column.ids < 0):
        first = table.place(int(np.argmin(column.ids)))
        notices.append(f"rows with no label were skipped: {skipped:,}, the first at {first}")
    plain = pc.utf8_lower(pc.utf8_normalize(column.values, "NFKD"))
    folded = to_numpy(pc.dictionary_encode(plain).indices)
    twins = np.flatnonzero(np.bincount(folded)[folded] > 1)
    if len(twins):
        twins = twins[np.argsort(folded[twins], kind="stable")]
        names = listed(column.values.take(twins).to_pylist())
        notices.append(f"labels that differ only by case or Unicode form are kept apart: {names}")
    if len(column.values) > max(_MANY_LABELS, (table.rows - skipped) / 2):
        notices.append(
            f"{label!r} has {len(column.values):,} different values, and each is taken for a "
            "class of its own: a near miss on a number counts as an error"
        )
    return notices


def copy_notices(table: Table) -> tuple[str, ...]:
    """Rows that repeat far more than chance would have them: a test row then meets its copy."""
    size = min(table.rows, _MOST_ROWS)
    chance, rows = float(size), np.zeros(size, np.int32)
    for name in filter(table.is_flat, table.names):
        ids = table.column(name).ids[:size] + 1
        chance *= float(np.square(np.bincount(ids) / size).sum())
        distinct, rows = ranks(rows * np.int64(ids.max() + 1) + ids)
        if (copies := 1 - len(distinct) / size) < _MANY_COPIES:
            return ()
    if chance > copies / 10:
        return ()
    return (
        f"{copies:.0%} of the rows repeat another in every column. If they are copies and not new "
        "cases, the error here is too low: remove them, or hold them out together with --group",
    )
