"""What a trained model says of new rows, and how well it does on labelled ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Floats, offsets_of
from enuf.base.errors import DataError
from enuf.base.layout import aligned, printable
from enuf.base.results import OPTIONAL, UNLISTED, Result
from enuf.data.tables.arrow import pa
from enuf.data.tables.table import Table
from enuf.labelled.goal import Goal
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Predictions
from enuf.labelled.trained import Trained
from enuf.metrics.error import wrong as is_wrong


@dataclass(frozen=True)
class Decisions(Result):
    """For each row, in the order of the table."""

    labels: Array
    """A class, a number, or a list of classes."""
    probabilities: Floats
    """NaN for a number."""
    levels: Array
    """The level of bins that decided, or else the learner."""

    @classmethod
    def of(cls, model: Trained, table: Table) -> Self:
        said, level = model.predict(table, False)
        labels = said.value
        if model.kind == "sets":
            chosen = pa.array(model.given[np.nonzero(labels)[1]], pa.array(model.given).type)
            lists = pa.LargeListArray.from_arrays(offsets_of(labels.sum(axis=1)), chosen)
            labels = np.fromiter(lists.to_pylist(), object)
        elif model.kind != "numbers":
            labels = model.given[labels]
        return cls(labels, said.confidence, np.array(model.levels, object)[level])


@dataclass(frozen=True)
class LevelScore:
    level: str
    instances: int
    """How many it decided."""
    error: float | None


@dataclass(frozen=True)
class Evaluation(Result):
    """For a label that is a number, `error`, `accuracy` and `wrong` are None."""

    error: float | None = field(metadata=OPTIONAL)
    accuracy: float | None = field(metadata=OPTIONAL)
    instances: int
    wrong: int | None = field(metadata=OPTIONAL)
    skipped: int
    """Rows with no label."""
    unknown_labels: int
    """Instances with a label that training never saw. They count as wrong."""
    levels: tuple[LevelScore, ...]
    notices: tuple[str, ...]
    metrics: dict[str, float | None]
    """Those that were asked for, or else those that suit the labels."""
    titles: dict[str, str] = field(repr=False, metadata=UNLISTED)

    @classmethod
    def of(cls, model: Trained, table: Table, metrics: Sequence[str], positive: object) -> Self:
        kind = "tags" if model.kind == "classes" and table.sentences is not None else model.kind
        labels = Labels.read(table, model.label, kind, model.names)
        if not len(rows := np.flatnonzero(labels.known)):
            raise DataError(f"{table.name}: no row has a label in column {model.label!r}")
        goal = Goal.of(
            labels, metrics or (["rmse", "mae", "r2"] if kind == "numbers" else []), positive
        )
        said, level = model.predict(table, goal.needs_probabilities)
        unseen = len(labels.names) - len(model.names)
        said = Predictions._make(it if it is None else _widened(it[rows], unseen) for it in said)
        opens = table.opens() if kind == "tags" else None
        outcome = goal.outcome(rows, said, opens)
        scores = {name: metric.of(outcome) for name, metric in goal.metrics.items()}
        wrong, truth = None if kind == "numbers" else is_wrong(outcome), outcome.truth
        is_new = (
            truth[:, len(model.names) :].any(axis=1)
            if kind == "sets"
            else truth >= len(model.names)
        )
        decided, missed = (np.bincount(level[rows], it, len(model.levels)) for it in (None, wrong))
        levels = [
            LevelScore(
                name, int(count), float(errors / count) if count and wrong is not None else None
            )
            for name, count, errors in zip(model.levels, decided, missed, strict=True)
        ]
        return cls(
            error=None if wrong is None else float(wrong.mean()),
            accuracy=None if wrong is None else float((~wrong).mean()),
            instances=len(rows),
            wrong=None if wrong is None else int(wrong.sum()),
            skipped=table.rows - len(rows),
            unknown_labels=0 if wrong is None else int(is_new.sum()),
            levels=tuple(reversed(levels)),
            notices=tuple(labels.notices(table)),
            metrics={name: None if np.isnan(score) else score for name, score in scores.items()},
            titles={name: metric.label for name, metric in goal.metrics.items()},
        )

    def __str__(self) -> str:
        total = self.instances
        lines = [f"{total:,} instances"]
        if self.wrong is not None:
            lines = [
                f"error     {self.error:.2%} ({self.wrong:,} of {total:,} instances)",
                f"accuracy  {self.accuracy:.2%}",
            ]
        lines += [
            f"{self.titles[name]:8}  {'undefined' if score is None else format(score, '.5g')}"
            for name, score in self.metrics.items()
            if name not in ("error", "accuracy")
        ]
        if self.unknown_labels:
            lines.append(f"{self.unknown_labels:,} have a label that training never saw")
        if len(self.levels) > 1:
            used = (each for each in self.levels if each.instances)
            levels = [
                [it.level, f"{it.instances:,}", f"{it.instances / total:.1%}", f"{it.error:.1%}"]
                for it in used
            ]
            lines += ["", aligned([["decided by", "instances", "share", "error"], *levels])]
        return printable("\n".join(lines))


def _widened(by_row: Array, unseen: int) -> Array:
    """Where there is a column for each class, the new classes get theirs."""
    return np.pad(by_row, ((0, 0), (0, unseen))) if by_row.ndim == 2 else by_row
