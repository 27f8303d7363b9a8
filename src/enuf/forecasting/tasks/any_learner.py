"""The study of any learner: a scikit-learn estimator, or a function that trains and scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Array, Integers, offsets_of
from enuf.base.errors import DataError, UsageError, import_extra
from enuf.base.work import thread_count
from enuf.forecasting.answer import Question, Study
from enuf.forecasting.extrapolating.power_law import project_score
from enuf.forecasting.measuring.curves import Effort, measure
from enuf.forecasting.measuring.folds import deal
from enuf.forecasting.measuring.pilot import Doubts

_EFFORT = Effort(training=100_000, testing=100_000, rounds=2)


@dataclass(frozen=True)
class Rows:
    """Row numbers, document after document."""

    rows: Integers
    sizes: Integers

    def take(self, documents: Integers) -> Self:
        sizes = self.sizes[documents]
        shifts = offsets_of(self.sizes)[documents] - offsets_of(sizes)[:-1]
        return type(self)(self.rows[np.arange(sizes.sum()) + np.repeat(shifts, sizes)], sizes)

    def cut(self, most: int) -> Self:
        starts = np.repeat(offsets_of(self.sizes)[:-1], self.sizes)
        firsts = np.flatnonzero((np.arange(len(self.rows)) - starts) % most == 0)
        return type(self)(self.rows, np.diff(firsts, append=len(self.rows)))


def study_learner(
    learner: Any,
    data: tuple[Any, ...],
    question: Question,
    groups: Any,
    scoring: Any,
    higher_is_better: bool | None,
    seed: int,
) -> Study:
    """`data` is (X,) or (X, y). A function gets the training part of each, then the test part."""
    rows = _check_lengths(data, groups)
    is_estimator = hasattr(learner, "fit")
    if scoring is not None and not is_estimator:
        raise UsageError("scoring is for a scikit-learn estimator; a function gives its own score")
    if is_estimator:
        learner = _Fitter.of(learner, scoring, len(data) == 2, seed)
        higher_is_better = scoring is not None
        question.check_metric([learner.metric])

    documents = np.arange(rows) if groups is None else _ids(groups)
    everything = Rows(np.argsort(documents, kind="stable"), np.bincount(documents))
    stratified = groups is None and len(data) == 2 and np.ndim(data[1]) == 1
    folds = deal(everything, seed, _ids(data[1]) if stratified else None)
    # Shuffled, since many learners are sensitive to sorted rows.
    rank = np.random.default_rng(seed).permutation(rows)
    failures: list[ValueError] = []

    def score(training: Rows, test: Rows) -> Mapping[str, ArrayLike]:
        parts = training.rows[np.argsort(rank[training.rows])], test.rows
        try:
            scores = learner(*(_take(column, part) for part in parts for column in data))
        except ValueError as error:  # as learners do with too few rows, or a single class
            if isinstance(error, UsageError):
                raise
            failures.append(error)
            return {}
        return _checked(scores, len(test.rows))

    curves = measure(folds, lambda _: score, _EFFORT)
    doubts = Doubts.of(folds, "rows")
    warnings = doubts.warnings()
    if len(folds) > 1 and not curves and not doubts.too_little:
        if failures:
            raise failures[-1]
        raise DataError("the learner gave no finite score at any size")
    if failures:
        warnings += (f"Sizes at which the learner failed were left out: {failures[0]}",)
    projections = {
        name: project_score(name, curve, doubts, higher_is_better) for name, curve in curves.items()
    }
    return Study(
        rows,
        folds.documents,
        projections,
        noun="rows",
        too_little=doubts.too_little or any(len(curve.values) < 3 for curve in curves.values()),
        assumptions=(*doubts.assumptions(), "The learner and its settings stay the same."),
        warnings=warnings,
        evidence=(doubts, curves),
    )


@dataclass(frozen=True)
class _Fitter:
    """A scikit-learn estimator as a function that trains and scores."""

    estimator: Any
    scorer: Callable[..., float] | None
    metric: str
    processes: int

    @classmethod
    def of(cls, estimator: Any, scoring: Any, labelled: bool, seed: int) -> Self:
        base = import_extra("sklearn.base", "learners")
        estimator = base.clone(estimator)
        settings = estimator.get_params().items()
        unseeded = [
            key for key, value in settings if key.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        if scoring is not None:
            from sklearn.metrics import check_scoring

            try:
                scorer = check_scoring(estimator, scoring)
            except (TypeError, ValueError):
                raise UsageError(
                    f"scoring must be a scikit-learn scorer, not {scoring!r}"
                ) from None
            return cls(
                estimator, scorer, scoring if isinstance(scoring, str) else "score", thread_count()
            )
        if not labelled or not (base.is_classifier(estimator) or base.is_regressor(estimator)):
            raise UsageError("give a classifier or regressor with X and y, or give scoring")
        metric = "error" if base.is_classifier(estimator) else "squared_error"
        return cls(estimator, None, metric, thread_count())

    def __call__(self, *parts: Any) -> Any:
        if self.processes == 1:
            return self._fit_and_score(*parts)
        # Processes, because pipelines hold the GIL. Each gets one core for its own libraries.
        from joblib.externals.loky import get_reusable_executor

        one_core = dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
        )
        pool = get_reusable_executor(self.processes, env=one_core)
        return pool.submit(self._fit_and_score, *parts).result()

    def _fit_and_score(self, *parts: Any) -> dict[str, ArrayLike]:
        from sklearn.base import clone

        training, test = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        model = clone(self.estimator).fit(*training)
        if self.scorer:
            return {self.metric: self.scorer(model, *test)}
        truth = np.asarray(test[1])
        truth = truth.reshape(len(truth), -1)
        guesses = np.asarray(model.predict(test[0])).reshape(truth.shape)
        if self.metric == "error":
            return {self.metric: (guesses != truth).any(axis=1)}
        return {self.metric: np.square(guesses - truth).mean(axis=1)}


def _check_lengths(data: tuple[Any, ...], groups: Any) -> int:
    if not 1 <= len(data) <= 2:
        raise UsageError("give a learner its data: forecast(learner, X) or forecast(learner, X, y)")
    columns = [*data, *([] if groups is None else [groups])]
    sized = all(hasattr(c, "__getitem__") or hasattr(c, "tocsr") for c in columns)
    if not sized or any(isinstance(c, str | Mapping) for c in columns):
        raise UsageError("X, y and groups must be lists, arrays or data frames")
    lengths = [column.shape[0] if hasattr(column, "shape") else len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise DataError(f"X, y and groups must be equally long, not {lengths}")
    if not lengths[0]:
        raise DataError("there is no data: X has no rows")
    return int(lengths[0])


def _ids(values: Any) -> Integers:
    """Each value's rank among the distinct ones."""
    array: Array = np.asarray(values).ravel()
    return np.unique(array.astype(str) if array.dtype == object else array, return_inverse=True)[1]


def _take(column: Any, rows: Integers) -> Any:
    if isinstance(column, list | tuple | range):
        return [column[row] for row in rows.tolist()]
    if hasattr(column, "tocsr"):
        return column.tocsr()[rows]
    return column.iloc[rows] if hasattr(column, "iloc") else column[rows]


def _checked(scores: Any, rows: int) -> dict[str, Array]:
    named = scores if isinstance(scores, Mapping) else {"score": scores}
    arrays = {str(name): np.asarray(score) for name, score in named.items()}
    if not all(a.dtype.kind in "biuf" and a.shape in ((), (rows,)) for a in arrays.values()):
        raise UsageError(
            "the learner must return a number, a number for each test row, or a dict of those"
        )
    return arrays
