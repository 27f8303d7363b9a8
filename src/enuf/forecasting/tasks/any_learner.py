"""The task of any learner: a scikit-learn estimator, or a function that trains and scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import DataError, UsageError
from enuf.base.work import thread_count
from enuf.data.documents import Documents
from enuf.data.folds import SPLIT_PARTS, Folds, of_splits, shuffled
from enuf.data.leaks.holdout import Holdout
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.score import project_score
from enuf.forecasting.extrapolating.signals import Signals
from enuf.forecasting.measuring.curves import Mapper, Scorer, on_threads
from enuf.forecasting.measuring.designs import Effort, Size, within_splits
from enuf.forecasting.measuring.pilot import Evidence, Pilot
from enuf.forecasting.study import Study
from enuf.forecasting.tasks.rows import RowsTask

TRAINING = "on its training rows: "
RowScorer = Callable[[Integers, Integers], Any]
"""Trains on the first rows, and scores the second."""


class LearnerTask(RowsTask[Documents]):
    """`data` is (X,) or (X, y)."""

    noun = "rows"
    effort = Effort(training=100_000, testing=100_000, rounds=2)

    def __init__(
        self,
        learner: RowScorer,
        data: tuple[Any, ...],
        groups: Any = None,
        higher_is_better: bool | None = None,
        seed: int = 0,
        *,
        cv: Any = None,
        in_processes: bool = False,
    ) -> None:
        rows = _count_rows(data, groups)
        from enuf.data.leaks.of_arrays import array_holdout  # PyArrow is slow to load

        self._splits = _splits(cv, data, groups, rows)
        self.holdout = (
            Holdout(Documents(np.arange(rows)))
            if self._splits
            else array_holdout(data, rows, groups)
        )
        self.data = self.holdout.documents
        if self._splits:  # their folds overlap, so no sample can be drawn across them
            self.effort = replace(self.effort, testing=rows)
        self._learner, self._higher_is_better = learner, higher_is_better
        self._rank = shuffled(rows, seed)  # many learners are sensitive to sorted rows
        self._in_processes = in_processes
        self._failures: list[ValueError] = []

    def deal(self, seed: int) -> Folds[Documents]:
        return of_splits(self.data, self._splits, seed) if self._splits else super().deal(seed)

    def design(self, folds: Folds[Documents]) -> list[Size]:
        return within_splits(len(self._splits)) if self._splits else super().design(folds)

    def drift(self, folds: Folds[Documents], evidence: Evidence) -> float:
        return 0.0 if self._splits else super().drift(folds, evidence)

    def scorer(self, example: Documents) -> Scorer[Documents]:
        learner, rank = self._learner, self._rank

        def scores(training: Documents, test: Documents) -> dict[str, Array]:
            found = learner(training.rows[np.argsort(rank[training.rows])], test.rows)
            return _checked(found, len(test.rows))

        return scores

    def mapper(self) -> Mapper:
        """A run in which the learner raises ValueError, as with a single class, has no scores."""
        spread = _in_processes if self._in_processes and thread_count() > 1 else on_threads

        def mapped(task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            for result in spread(lambda item: _attempt(task, item), items):
                if isinstance(result, ValueError):
                    self._failures.append(result)
                yield {} if isinstance(result, ValueError) else result

        return mapped

    def measure(self, folds: Folds[Documents], pilot: Pilot) -> Evidence:
        curves = super().measure(folds, pilot).curves
        self._trained = {name: it for name, it in curves.items() if name.startswith(TRAINING)}
        evidence = Evidence(pilot, {it: curves[it] for it in curves if it not in self._trained})
        if not evidence.curves and not pilot.too_little:
            if self._failures:
                raise self._failures[-1]
            raise DataError("the learner gave no finite score at any size")
        self._left_out = [
            f"Sizes at which the learner failed were left out: {failure}"
            for failure in self._failures[:1]
        ]
        return evidence

    def project(self, evidence: Evidence) -> dict[str, Projection]:
        found = {}
        for name, curve in evidence.curves.items():
            signals = Signals(
                getattr(self._learner, "model", ""), self._trained.get(TRAINING + name)
            )
            found[name] = project_score(
                name, curve, evidence.pilot, self._higher_is_better, signals
            )
        return found

    def finish(self, study: Study) -> Study:
        study = super().finish(study)
        return replace(
            study,
            assumptions=(*study.assumptions, "The learner and its settings stay the same."),
            warnings=(*study.warnings, *self._left_out),
        )


def of_function(function: Callable[..., Any], data: tuple[Any, ...]) -> RowScorer:
    """The function gets the training part of X and of y, then the test part."""
    return lambda *parts: function(*(take(column, rows) for rows in parts for column in data))


def take(column: Any, rows: Integers) -> Any:
    if isinstance(column, list | tuple | range):
        return [column[row] for row in rows.tolist()]
    if hasattr(column, "tocsr"):
        return column.tocsr()[rows]
    return column.iloc[rows] if hasattr(column, "iloc") else column[rows]


def length_of(column: Any) -> int | None:
    """How many rows it has, if it has rows."""
    if isinstance(column, str | Mapping) or np.isscalar(column):
        return None
    if hasattr(column, "shape"):
        return int(column.shape[0]) if column.shape else None
    return len(column) if hasattr(column, "__getitem__") else None


def _attempt(task: Callable[[Any], Any], item: Any) -> Any:
    try:
        return task(item)
    except UsageError:
        raise
    except ValueError as error:
        return error


def _in_processes(task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """As scikit-learn runs its own fits, since pipelines hold the GIL."""
    from joblib import Parallel, delayed

    yield from Parallel(thread_count(), return_as="generator")(map(delayed(task), items))


def _count_rows(data: tuple[Any, ...], groups: Any) -> int:
    if not 1 <= len(data) <= 2:
        raise UsageError("give a learner its data: forecast(learner, X) or forecast(learner, X, y)")
    lengths = list(map(length_of, data if groups is None else (*data, groups)))
    if None in lengths:
        raise UsageError("X, y and groups must be lists, arrays or data frames")
    if len(set(lengths)) > 1:
        raise DataError(f"X, y and groups must be equally long, not {lengths}")
    if not lengths[0]:
        raise DataError("there is no data: X has no rows")
    return lengths[0]


def _splits(
    cv: Any, data: tuple[Any, ...], groups: Any, rows: int
) -> list[tuple[Integers, Integers]]:
    """A mere number of folds says nothing of what must be held out together, so we choose."""
    if cv is None or isinstance(cv, Integral):
        return []
    try:
        pairs = (
            cv.split(data[0], data[1] if data[1:] else None, groups)
            if hasattr(cv, "get_n_splits")
            else cv
        )
        splits = [(np.arange(rows)[training], np.arange(rows)[test]) for training, test in pairs]
    except (TypeError, ValueError, IndexError) as error:
        raise UsageError(f"cv gives no pairs of training and test rows: {error}") from None
    if (
        not splits
        or min(len(training) for training, _ in splits) < SPLIT_PARTS
        or not all(len(it) for _, it in splits)
    ):
        raise UsageError(f"each split of cv needs {SPLIT_PARTS} training rows and a test row")
    return splits


def _checked(scores: Any, rows: int) -> dict[str, Array]:
    named = scores if isinstance(scores, Mapping) else {"score": scores}
    arrays = {str(name): np.asarray(score) for name, score in named.items()}
    if not all(a.dtype.kind in "biuf" and a.shape in ((), (rows,)) for a in arrays.values()):
        raise UsageError(
            "the learner must return a number, a number for each test row, or a dict of those"
        )
    return arrays
