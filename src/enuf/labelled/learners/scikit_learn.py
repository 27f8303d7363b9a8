"""The user's own scikit-learn estimator, as a learner.

A pipeline gets the columns as they are: a list of texts, or a data frame. A bare estimator gets the
linear model's features.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone, is_regressor
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags

from enuf.base.arrays import Floats, Integers
from enuf.base.errors import DataError, UsageError
from enuf.base.importing import imported
from enuf.data.tables.arrow import to_numpy
from enuf.data.tables.words import cells_as_text
from enuf.forecasting.tasks.scikit_learn import seeded
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import Number, Text
from enuf.labelled.features.weighting import Weighting
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Learner, Predictor, Sample, probabilities_from
from enuf.metrics.metric import KINDS_IN_WORDS, LabelKind

_MOST_FEATURES, _MOST_DENSE_FEATURES = 1 << 22, 2000


@dataclass(frozen=True)
class OwnModel(Predictor):
    kind: LabelKind
    labels: Labels
    estimator: Any
    weighting: Weighting | None

    @property
    def outputs(self) -> int:
        return self.labels.outputs

    def estimates(self, features: Features, rows: Integers) -> Floats:
        model, x = self.estimator, _inputs(self.estimator, self.weighting, features, rows)
        if self.kind != "classes":
            return np.asarray(model.predict(x), float).reshape(len(rows), -1)
        if hasattr(model, "predict_proba"):
            found = model.predict_proba(x)
        elif hasattr(model, "decision_function"):
            found = probabilities_from(model.decision_function(x).reshape(len(rows), -1), self.kind)
            found = found if found.shape[1] > 1 else np.hstack([1 - found, found])
        else:
            found = model.predict(x)[:, None] == model.classes_
        estimates = np.zeros((len(rows), max(self.outputs, 2)))
        estimates[:, model.classes_] = found
        return estimates[:, -self.outputs :]


class Own(Learner):
    def __init__(self, given: Any) -> None:
        """An estimator, its class, a function that makes one, or any of those as MODULE:OBJECT."""
        found: Any = imported(given, "learner") if isinstance(given, str) else given
        try:
            self.estimator = clone(
                found if hasattr(found, "fit") and not isinstance(found, type) else found()
            )
        except TypeError:
            raise UsageError(f"the learner {given} is not a scikit-learn estimator") from None
        self.name = given if isinstance(given, str) else type(self.estimator).__name__
        self.title = self.name

    def objection(self, features: Features, labels: Labels) -> str | None:
        if is_regressor(self.estimator) != (labels.kind == "numbers"):
            return f"the label is read as {KINDS_IN_WORDS[labels.kind]}, unless --metric differs"
        return super().objection(features, labels)

    def fit(self, sample: Sample) -> Predictor:
        labels, rows = sample.labels, np.random.default_rng(sample.seed).permutation(sample.rows)
        estimator, y, weighting = seeded(self.estimator, sample.seed), labels.values[rows], None
        if labels.kind == "classes" and not np.ptp(y):  # which most estimators refuse
            estimator = DummyClassifier()
        if not hasattr(estimator, "steps"):
            most = _MOST_FEATURES if _takes_sparse(estimator) else _MOST_DENSE_FEATURES
            weighting = Weighting.of(sample.features, labels, rows, most)
        try:
            estimator.fit(_inputs(estimator, weighting, sample.features, rows), y)
        except (ValueError, TypeError, AttributeError) as error:
            cause = " ".join(str(error).split())[:300]
            raise DataError(
                f"the learner {self.name} failed on {len(rows):,} rows: {cause}"
            ) from error
        return OwnModel(labels.kind, labels, estimator, weighting)


def _inputs(estimator: Any, weighting: Weighting | None, features: Features, rows: Integers) -> Any:
    if weighting is None:
        raw = features.once("raw", lambda: _raw(features))
        return raw.iloc[rows] if hasattr(raw, "iloc") else raw[rows].tolist()
    start, column, value = weighting.apply(features, rows)
    x = csr_array(
        (value[: start[-1]], column[: start[-1]], start.astype(np.int32)),
        (len(rows), weighting.width),
    )
    return x if _takes_sparse(estimator) and x.nnz < np.prod(x.shape) / 4 else x.toarray()


def _raw(features: Features) -> Any:
    table, (first, *others) = features.table, features.fields
    if isinstance(first, Text) and not others:
        return to_numpy(cells_as_text(table, first.name).fill_null(""))
    columns = {
        it.name: it.numbers(table)
        if type(it) is Number
        else to_numpy(cells_as_text(table, it.name).fill_null(""))
        for it in features.fields
    }
    try:
        from pandas import DataFrame
    except ImportError:
        raise UsageError("a pipeline gets its columns as a data frame: install pandas") from None
    return DataFrame(columns)


def _takes_sparse(estimator: Any) -> bool:
    return bool(get_tags(estimator).input_tags.sparse)
