"""A table made ready for counting in bins, which the user names or the data chooses."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Integers
from enuf.base.errors import DataError, UsageError
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.forward_selection import Candidates
from enuf.counting.counts import Level
from enuf.data.tables.table import listed
from enuf.labelled.columns import Columns
from enuf.labelled.labels import Labels


@dataclass(frozen=True)
class BinsSetup:
    binning: Binning
    labels: Labels
    notices: tuple[str, ...]
    candidates: Candidates | None = None
    """Where the chain was chosen from them."""
    widest: Level | None = None
    """Where that left columns out: the bins that all of them make."""

    @classmethod
    def of(cls, columns: Columns, bins: Any, classes: Any = None, encoding: str = "utf-8") -> Self:
        table, label = columns.table, columns.table.find(columns.label)
        labels = Labels.read(table, label, "classes")
        if not labels.known.any():
            raise DataError(f"{table.name}: no row has a label in column {label!r}")
        notices, candidates, widest = labels.notices(table), None, None
        if bins is None:
            rows, prose = (
                np.flatnonzero(labels.known),
                [it for it, role in columns.features.items() if role == "text"],
            )
            names = columns.binnable()
            if not names and not prose:
                raise DataError(
                    f"{table.name}: there is no column beside {label!r} to make bins from"
                )
            helps = False
            if names:
                candidates = Candidates.of(table, label, names, _documents(columns, labels))
                bins, helps = candidates.choose(rows)
            if candidates is None or (prose and not helps):
                raise UsageError(
                    f"{table.name}: {prose[0]!r} is free text, which bins do not use, and no other "
                    f"column predicts {label!r}; try --learner auto"
                )
            unused, widest = candidates.left_out(bins, rows)
            chosen = listed(map(str, bins.levels[-1][0]))
            notice = f"with no --bins, these were chosen from the data: {chosen}"
            notice += f". More data may make others worth adding: {listed(unused)}" * bool(unused)
            notices.append(notice + f". Free text is not used: {listed(prose)}" * bool(prose))
        binning = Binning.of(
            table, label, bins, group=columns.group, classes=classes, encoding=encoding
        )
        return cls(binning, labels, tuple(notices), candidates, widest)


def _documents(columns: Columns, labels: Labels) -> Integers:
    """With only one document, each row must stand for one."""
    document = columns.holdout(labels).document(columns.table.rows)
    return document if np.ptp(document) else np.arange(len(document))
