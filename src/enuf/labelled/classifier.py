"""Lauer's statistical processor as a classifier, with scikit-learn's interface."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.container import Container
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName
from enuf.base.layout import aligned, printable
from enuf.base.results import Result
from enuf.base.work import Progress, working
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.notices import label_notices
from enuf.data.tables.arrow import to_cells, to_numpy
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table
from enuf.estimators.estimator import Estimator
from enuf.labelled.learners.bins import MODE, CountRule
from enuf.labelled.storage import Fitted, read_classifier, write_classifier
from enuf.models.decisions import Choices

_GIVEN_LABEL = "label"


@dataclass(frozen=True)
class Decisions(Result):
    """For each row, in the order of the table."""

    labels: Array
    probabilities: Floats
    levels: Array
    """The name of the level that decided."""


@dataclass(frozen=True)
class LevelScore:
    level: str
    instances: int
    """How many it decided."""
    error: float | None


@dataclass(frozen=True)
class Evaluation(Result):
    error: float
    accuracy: float
    instances: int
    wrong: int
    skipped: int
    """Rows with no label."""
    unknown_labels: int
    """Instances with a label that training never saw. They count as wrong."""
    levels: tuple[LevelScore, ...]
    notices: tuple[str, ...]

    def __str__(self) -> str:
        total = self.instances
        lines = [
            f"error     {self.error:.2%} ({self.wrong:,} of {total:,} instances)",
            f"accuracy  {self.accuracy:.2%}",
        ]
        if self.unknown_labels:
            lines.append(f"{self.unknown_labels:,} have a label that training never saw")
        levels = [
            [
                each.level,
                f"{each.instances:,}",
                f"{each.instances / total:.1%}",
                f"{each.error:.1%}",
            ]
            for each in self.levels
            if each.instances
        ]
        table = aligned([["decided by", "instances", "share", "error"], *levels])
        return printable("\n".join([*lines, "", table]))


class Classifier:
    """Predicts a label from the counts in a chain of bins.

    `bins` has the levels, finest first, such as ["verb,prep+noun,prep", "prep"]; by default `fit`
    chooses them. `confidence`, such as 0.9, passes a decision to a coarser level unless
    the commonest label leads by that much. `classes` names word-to-class maps for the bins to use.

    Data is a path or paths, a data frame, a mapping of columns, a list of records or a 2-D array.
    `format`, `encoding` and `columns` are as in `read_table`.
    """

    def __init__(
        self,
        bins: Any = None,
        *,
        label: str | None = None,
        estimator: str | Estimator | None = MODE,
        confidence: float | None = None,
        classes: Mapping[str, Any] | None = None,
        group: str | None = None,
        columns: Sequence[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.bins, self.label, self.estimator, self.confidence = bins, label, estimator, confidence
        self.classes, self.group, self.columns, self.seed = classes, group, columns, seed

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Self:
        """Learn the labels `y`, or else those in the column named by `label`."""
        rule = CountRule.of(self.estimator, self.confidence, self.seed)
        if y is None and self.label is None:
            raise UsageError("name the column of labels with --label, or give y")
        label = _GIVEN_LABEL if self.label is None else self.label
        with working(threads, progress):
            table = self._table(X, label, y, reading)
            encoding = reading.get("encoding", "utf-8")
            binning = Binning.of(
                table, label, self.bins, group=self.group, classes=self.classes, encoding=encoding
            )
            instances = binning.instances(table)
            counts, rule = instances.count(), rule.tuned(instances)
            shares = rule.shares(counts)
            decider = rule.decider(binning.chain, counts, shares)
        notices = [*binning.notices, *(each.notice for each in shares if each.notice)]
        self.fitted_ = Fitted(
            binning,
            decider,
            _as_given(table, binning.chain.label),
            rule.name,
            len(instances.rows),
            tuple(dict.fromkeys(notices)),
        )
        return self

    def decide(self, X: Any, **reading: Any) -> Decisions:
        """Each row's label, its probability, and the level that decided it."""
        choices = self._choose(self._table(X, None, None, reading, self._indicators))
        names = np.array(self._fitted.binning.chain.names, object)
        labels = self._fitted.labels[choices.value]
        return Decisions(labels, choices.probability, names[choices.depth])

    def predict(self, X: Any, **reading: Any) -> Array:
        return self.decide(X, **reading).labels

    def predict_proba(self, X: Any, **reading: Any) -> Floats:
        """A row for each row, and a column for each of `classes_`.

        The mode learner gives the relative frequencies at the finest level that is confident.
        """
        choices = self._choose(
            self._table(X, None, None, reading, self._indicators), distribution=True
        )
        return choices.distribution[:, np.argsort(self._fitted.labels)]

    def evaluate(self, X: Any, y: Any = None, **reading: Any) -> Evaluation:
        """The error on labelled rows. Earlier labels in the bins are the model's own."""
        binning = self._fitted.binning
        table = self._table(X, binning.chain.label, y, reading, self._indicators)
        column, choices = table.labels(binning.chain.label), self._choose(table)
        labelled = column.ids >= 0
        if not labelled.any():
            raise DataError(f"{table.name}: no row has a label in column {binning.chain.label!r}")
        truth = binning.values(table)[labelled]
        wrong, depth = truth != choices.value[labelled], choices.depth[labelled]
        names = binning.chain.names
        decided, missed = (np.bincount(depth, each, len(names)) for each in (None, wrong))
        levels = [
            LevelScore(name, int(count), float(errors / count) if count else None)
            for name, count, errors in zip(names, decided, missed, strict=True)
        ]
        return Evaluation(
            error=float(wrong.mean()),
            accuracy=float((~wrong).mean()),
            instances=len(wrong),
            wrong=int(wrong.sum()),
            skipped=table.rows - len(wrong),
            unknown_labels=int((truth < 0).sum()),
            levels=tuple(reversed(levels)),
            notices=tuple(label_notices(table, binning.chain.label)),
        )

    def score(self, X: Any, y: Any = None, **reading: Any) -> float:
        """Accuracy, as scikit-learn expects. `evaluate` says more."""
        return self.evaluate(X, y, **reading).accuracy

    @property
    def classes_(self) -> Array:
        return np.sort(self._fitted.labels)

    @property
    def notices(self) -> tuple[str, ...]:
        return self._fitted.notices

    def info(self) -> dict[str, Any]:
        fitted, chain = self._fitted, self._fitted.binning.chain
        return {
            "kind": "classifier",
            "label": chain.label,
            "levels": chain.names[::-1],
            "estimator": fitted.estimator,
            "confidence": fitted.decider.confidence,
            "instances": fitted.instances,
            "values": len(fitted.labels),
            "bins": int(np.count_nonzero(np.diff(fitted.decider.evidence.start))) - 1,
        }

    def save(self, path: PathName) -> None:
        write_classifier(path, self._fitted, self.columns)

    @classmethod
    def of_container(cls, container: Container) -> Self:
        """Call this inside `checking`."""
        fitted, columns = read_classifier(container)
        binning, decider = fitted.binning, fitted.decider
        model = cls(
            binning.chain.names[:0:-1],
            label=binning.chain.label,
            estimator=fitted.estimator,
            confidence=decider.confidence,
            classes=binning.maps or None,
            group=binning.group,
            columns=columns,
            seed=decider.seed,
        )
        model.fitted_ = fitted
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise UsageError(f"no parameter is named {name!r}: use {list(self.get_params())}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(categorical=True, string=True, allow_nan=True)
        return Tags("classifier", TargetTags(True), None, ClassifierTags(), input_tags=inputs)

    def __repr__(self) -> str:
        return f"Classifier({self.bins!r}, label={self.label!r}, estimator={self.estimator!r})"

    @property
    def _fitted(self) -> Fitted:
        if not hasattr(self, "fitted_"):
            raise UsageError("the classifier has no counts yet: call fit first")
        return self.fitted_

    @property
    def _indicators(self) -> list[str]:
        chain = self._fitted.binning.chain
        return [each.column for each in chain.indicators if each.column != chain.label]

    def _table(
        self, X: Any, label: str | None, y: Any, reading: dict[str, Any], needed: Sequence[str] = ()
    ) -> Table:
        wanted = [label, *needed] if label is not None and y is None else needed
        reading = {name: value for name, value in reading.items() if value is not None}
        table = read_table(
            X, wanted=wanted, empty_rows=label is None, **{"columns": self.columns, **reading}
        )
        if y is None or label is None:
            return table
        labels = to_cells(y if getattr(y, "ndim", 1) == 1 else np.ravel(y))
        if len(labels) != table.rows:
            raise DataError(f"there are {table.rows:,} rows, but {len(labels):,} labels")
        return table.with_column(label, labels)

    def _choose(self, table: Table, distribution: bool = False) -> Choices:
        binning = self._fitted.binning
        arrangement = binning.arrange(table)
        placed = binning.place(table, arrangement, labelled=False)
        rows = np.arange(table.rows, dtype=np.int32)
        choices = self._fitted.decider.decide(placed, rows, distribution)
        if isinstance(arrangement.order, slice):
            return choices
        back = np.argsort(arrangement.order)
        return Choices._make(each[back] if len(each) else each for each in choices)


def _as_given(table: Table, label: str) -> Array:
    """Each label as the user's data had it: numbers and truth values stay what they were."""
    column, cells = table.labels(label), table.cells[label]
    kind = getattr(cells.type, "value_type", cells.type)  # of a categorical column
    if not str(kind).startswith(("int", "uint", "float", "double", "bool")):
        return to_numpy(column.values)
    return to_numpy(column.values.cast(kind))
