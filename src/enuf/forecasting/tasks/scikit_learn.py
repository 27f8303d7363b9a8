"""A scikit-learn estimator, as a function that trains on some rows and scores others."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import UsageError
from enuf.forecasting.extrapolating.signals import TRAINING_ROWS
from enuf.forecasting.tasks.any_learner import TRAINING, length_of, take

Scorer = Callable[..., Any]
"""scorer(model, X, y) gives a score, or one for each row."""


@dataclass(frozen=True)
class Fitter:
    estimator: Any
    data: tuple[Any, ...]
    scorers: dict[str, Scorer]
    params: Mapping[str, Any]
    """For `fit`. Those with a value for each row are split with the rows."""

    @classmethod
    def of(
        cls,
        estimator: Any,
        data: tuple[Any, ...],
        scoring: Any = None,
        params: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> Self:
        from sklearn import base

        if scoring is not None:
            scorers = {name: _scorer(estimator, each) for name, each in _named(scoring).items()}
        elif len(data) == 2 and base.is_classifier(estimator):
            scorers = {"error": _wrong}
        elif len(data) == 2 and base.is_regressor(estimator):
            scorers = {"squared_error": _squared_error}
        else:
            raise UsageError("give a classifier or regressor with X and y, or give scoring")
        return cls(seeded(estimator, seed), data, scorers, params or {})

    def __call__(self, training: Integers, test: Integers) -> dict[str, Any]:
        from sklearn.base import clone
        from sklearn.utils import get_tags

        is_pairwise = get_tags(self.estimator).input_tags.pairwise  # X is a kernel or distances

        def part(rows: Integers) -> list[Any]:
            x, *y = (take(each, rows) for each in self.data)
            return [take(x.T, training).T if is_pairwise else x, *y]

        rows = length_of(self.data[0])
        params = {
            name: take(value, training) if length_of(value) == rows else value
            for name, value in self.params.items()
        }
        model = clone(self.estimator).fit(*part(training), **params)
        tested, trained = part(test), part(training[:TRAINING_ROWS])
        scores = {name: scorer(model, *tested) for name, scorer in self.scorers.items()}
        for name, scorer in self.scorers.items():
            with suppress(ValueError):  # so few rows may lack a class
                scores[TRAINING + name] = np.mean(scorer(model, *trained))
        return scores

    @property
    def model(self) -> str:
        """The name of the estimator that predicts, and of its kernel."""
        last = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        return f"{type(last).__name__} {getattr(last, 'kernel', '')}".strip()


def seeded(estimator: Any, seed: int) -> Any:
    """A copy in which each `random_state` that the user left open is the seed."""
    from sklearn.base import clone

    estimator = clone(estimator)
    settings = estimator.get_params().items()
    unseeded = [key for key, value in settings if key.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))


def _named(scoring: Any) -> Mapping[str, Any]:
    if isinstance(scoring, Mapping):
        return scoring
    if isinstance(scoring, list | tuple | set):
        return {str(name): name for name in scoring}
    return {scoring if isinstance(scoring, str) else "score": scoring}


def _scorer(estimator: Any, scoring: Any) -> Scorer:
    from sklearn.metrics import check_scoring

    if isinstance(scoring, str) and scoring in _BY_ROW:
        return _BY_ROW[scoring]
    try:
        scorer: Scorer = check_scoring(estimator, scoring)
    except (TypeError, ValueError):
        raise UsageError(f"scoring must be a scikit-learn scorer, not {scoring!r}") from None
    return scorer


def _by_output(values: Any) -> Array:
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    return array.reshape(len(array), -1)


def _wrong(model: Any, x: Any, y: Any) -> Array:
    return np.asarray((_by_output(model.predict(x)) != _by_output(y)).any(axis=1))


def _squared_error(model: Any, x: Any, y: Any) -> Array:
    return np.asarray(np.square(_by_output(model.predict(x)) - _by_output(y)).mean(axis=1))


def _log_likelihood(model: Any, x: Any, y: Any) -> Array:
    """Unlike scikit-learn's scorer, it does not need every class among the test rows."""
    truth = _by_output(y) == model.classes_
    if not truth.any(axis=1).all():
        raise ValueError("a class of the test rows is not among the training rows")
    probability = model.predict_proba(x)[truth]
    return np.asarray(np.log(np.maximum(probability, np.finfo(probability.dtype).eps)))


# Scorers that are means over rows. A value for each row gives a tighter interval.
_BY_ROW: dict[str, Scorer] = {
    "accuracy": lambda *test: ~_wrong(*test),
    "neg_log_loss": _log_likelihood,
    "neg_mean_squared_error": lambda *test: -_squared_error(*test),
}
